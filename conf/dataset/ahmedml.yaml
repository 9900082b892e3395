# AhmedML (Ashton et al.), CC BY-SA 4.0. The body floats above the floor, so there is no `ground`.
name: ahmedml
source: neashton/ahmedml
cases: [run_*]
freestream: {speed: 1.0, density: 1.0}
reference_area: 0.112
geometry: ahmed_*.stl
surface:
  file: boundary_*.vtp
  fields:
    surface_pressure: {array: pMean, kinematic: true}
    wall_shear: {array: wallShearStressMean, kinematic: true, on_fluid: true}
volume:
  file: volume_*.vtu
  fields:
    volume_pressure: {array: pMean, kinematic: true}
    velocity: {array: UMean}
forces:  # force_mom_varref_N.csv is on each body's own area
  drag: {file: "force_mom_[0-9]*.csv", key: cd, coefficient: true}
  lift: {file: "force_mom_[0-9]*.csv", key: cl, coefficient: true}
split:
  train: {file: splits/manifest.json, key: full_train}
  validation: {file: splits/manifest.json, key: full_val}
  test: {file: splits/manifest.json, key: full_test}
