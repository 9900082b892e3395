# ShapeNet-Car (Umetani and Bickel). Not on the Hub: see docs/datasets.md for the folder to give.
name: shapenet_car
source: ???
cases: [param*/*]
frame: {flow: +z, up: +y}
freestream: {speed: 20.0, density: 1.0}
reference_area: 1.0  # none is published
surface:
  file: quadpress_smpl.vtk
  fields:
    surface_pressure: {array: point_scalars, kinematic: true}
volume:
  file: hexvelo_smpl.vtk
  fields:
    velocity: {array: point_vectors}
split:  # none is published for validation, which is drawn from the rest
  test: {cases: param0/*}
