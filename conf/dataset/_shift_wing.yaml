# Luminary SHIFT-Wing, CC BY-NC 4.0.
source: luminary-shift/WING
cases: ["*/sample_*"]
parameters: params.json
conditions: [alpha]
freestream: {speed: stream_velocity, density: air_density, pressure: pressure, alpha: alpha}
reference_area: S_ref
geometry: merged_surfaces_onshape_200k.stl  # merged_surfaces.stl is adapted to the solution and gives the shock away
surface:
  file: merged_surfaces.vtp
  fields:
    surface_pressure: {array: Pressure (Pa), absolute: true}
    wall_shear: {array: Wall Shear Stress (N/m²)}
volume:
  file: merged_volumes.vtu
  fields:
    volume_pressure: {array: Pressure (Pa), absolute: true}
    velocity: {array: Velocity (m/s)}
forces:
  drag: {file: forces.json, key: drag}
  lift: {file: forces.json, key: lift}
