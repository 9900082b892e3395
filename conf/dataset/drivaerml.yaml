# DrivAerML (Ashton et al.), CC BY-SA 4.0.
name: drivaerml
source: neashton/drivaerml
cases: [run_*]
freestream: {speed: 38.889, density: 1.0}
reference_area: 2.17
ground: true
geometry: drivaer_*.stl
surface:
  file: boundary_*.vtp
  fields:
    surface_pressure: {array: pMeanTrim, kinematic: true}
    wall_shear: {array: wallShearStressMeanTrim, kinematic: true, on_fluid: true}
volume:
  file: volume_*.vtu  # published in parts, which are joined
  fields:
    volume_pressure: {array: pMeanTrim, kinematic: true}
    velocity: {array: UMeanTrim}
forces:  # force_mom_N.csv is on each car's own area
  drag: {file: force_mom_constref_*.csv, key: Cd, coefficient: true}
  lift: {file: force_mom_constref_*.csv, key: Cl, coefficient: true}
split:
  train: {file: splits/manifest.json, key: full_train}
  validation: {file: splits/manifest.json, key: full_val}
  test: {file: splits/manifest.json, key: full_test}
