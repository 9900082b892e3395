title: What shallow queries cost in accuracy
settings: [size.depth=12]
report_settings: null
variants:
  all blocks: [model=abupt]
  last three: [model=abupt_shallow]
columns: [surface_pressure_mae, wall_shear_mae, volume_pressure_mae, velocity_mae, hours]
