# Luminary SHIFT-SUV at full scale, both families, CC BY-NC 4.0.
name: shift_suv
source: luminary-shift/SUV
cases: [AeroSUV_full_scale_*_transient/run_*]
# No file gives the conditions. The report says 30 m/s; a later note on the data set's card says 31.2928.
freestream: {speed: 30.0, density: 1.225, pressure: 101325.0}
reference_area: 2.464
ground: true
geometry: merged_surfaces.stl
surface:
  file: merged_surfaces.vtp
  fields:  # the arrays without `_average` are the last time step
    surface_pressure: {array: pressure_average, absolute: true}
    wall_shear: {array: wall_shear_stress_average}
volume:
  file: merged_volumes.vtu
  fields:
    volume_pressure: {array: pressure_average, absolute: true}
    velocity: {array: velocity_average}
forces:  # the fields are the mean of the last 15,000 of 20,000 steps
  drag: {file: DRAG.csv, window: 0.75}
  lift: {file: LIFT.csv, window: 0.75}
