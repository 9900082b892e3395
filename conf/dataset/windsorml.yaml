# WindsorML (Ashton et al.), CC BY-SA 4.0.
name: windsorml
source: neashton/windsorml
cases: [run_*]
frame: {up: +y}
freestream: {speed: 30.0, density: 1.225}  # the surface holds coefficients, so the density only sets their scale
reference_area: 0.112
ground: true
geometry: windsor_*.stl
surface:
  file: boundary_*.vtu
  fields:
    surface_pressure: {array: cpavg, coefficient: true}
    wall_shear: {array: [cfxavg, cfyavg, cfzavg], coefficient: true}
# The volume is left out: reading one takes over 100 GB of memory, and the unit of its pressure is not published.
forces:
  drag: {file: "force_mom_[0-9]*.csv", key: cd, coefficient: true}
  lift: {file: "force_mom_[0-9]*.csv", key: cl, coefficient: true}
split:  # the second version, which drops six repeated geometries
  train: {file: splits/v2/manifest.json, key: full_train}
  validation: {file: splits/v2/manifest.json, key: full_val}
  test: {file: splits/v2/manifest.json, key: full_test}
