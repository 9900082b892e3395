title: Mach numbers apart and together
settings: [dataset=shift_wing]
variants:
  Mach 0.5 alone: [dataset.only.mach=0.5, "dataset.conditions=[alpha]"]
  Mach 0.85 alone: [dataset.only.mach=0.85, "dataset.conditions=[alpha]"]
  together: []
group_by: mach
columns: [surface_pressure_mae, wall_shear_mae, volume_pressure_mae, velocity_mae]
published:  # table 8
  shift_wing:
    Mach 0.5 alone, mach 0.5: [5.24, 0.549, 6.46, 2.30]
    Mach 0.85 alone, mach 0.85: [17.72, 1.459, 28.12, 4.23]
    together, mach 0.5: [5.70, 0.551, 6.79, 2.32]
    together, mach 0.85: [18.89, 1.461, 30.13, 4.25]
