# 39 transonic wings that come with the package; see abupt/demo/README.md.
name: demo
source: ${package:}/demo/cases
cases: [sample_*]
parameters: params.json
conditions: [alpha]
freestream: {speed: stream_velocity, density: air_density, pressure: pressure, alpha: alpha}
reference_area: S_ref
geometry: design.vtp
surface:
  file: surface.vtp
  fields:
    surface_pressure: {array: pressure}
    wall_shear: {array: shear}
volume:
  file: volume.vtu
  fields:
    volume_pressure: {array: pressure}
    velocity: {array: velocity}
forces:
  drag: {file: forces.json, key: drag}
  lift: {file: forces.json, key: lift}
