title: The default recipe, with one part at a time as the report has it
report_settings: null  # this one starts from our recipe on every data set
variants:
  default: []
  no wall inputs: [model.wall_inputs=false]
  positions scaled by the domain: [points.box=domain, points.extent=1000, model.lowest_frequency=1e-4]
  no rotary values: [model.rotary_values=false]
  small initial weights: [model.fan_in=false]
  Lion alone: [optimizer.muon_lr=null]
  volume anchors on a grid: [points.volume_anchors=grid]
  no oversampling: [points.oversampling=1]
columns: [surface_pressure_mae, wall_shear_mae, volume_pressure_mae, velocity_mae]
