# Figure 19.
title: A mesh-anchored model fed the geometry file, against one trained from it
variants:
  mesh anchors: [anchors=mesh, report=true]
  cad anchors: [anchors=cad, report=true]
columns: [drag_predicted_error, drag_from_geometry_error, lift_predicted_error, lift_from_geometry_error]
