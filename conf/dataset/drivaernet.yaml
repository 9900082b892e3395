# DrivAerNet++ (Elrefaie et al.), CC BY-NC 4.0. Not on the Hub: see docs/datasets.md for the folder to give.
name: drivaernet
source: ???
cases: [PressureVTK/*/*.vtk]
freestream: {speed: 30.0, density: 1.184}
reference_area: 2.17  # the DrivAer's nominal area; the published coefficients are on each car's own
ground: true
surface:
  file: "{case}.vtk"
  fields:
    surface_pressure: {array: p, kinematic: true}
    wall_shear:
      file: ../../WallShearStressVTK_Updated/*/{case}.vtk
      array: wallShearStress
      kinematic: true
      on_fluid: true
volume:
  file: ../../CFD/*/{case}.vtk
  fields:
    volume_pressure: {array: p, kinematic: true}
    velocity: {array: U}
split:
  train: {file: train_val_test_splits/train_design_ids.txt}
  validation: {file: train_val_test_splits/val_design_ids.txt}
  test: {file: train_val_test_splits/test_design_ids.txt}
