title: Families apart and together
settings: [dataset=shift_suv]
report_settings: [trainer.max_steps=200000]
variants:
  estates alone: ["dataset.cases=[AeroSUV_full_scale_estate_transient/run_*]"]
  fastbacks alone: ["dataset.cases=[AeroSUV_full_scale_fastback_transient/run_*]"]
  together: []
group_by: family
columns: [surface_pressure_mae, wall_shear_mae, volume_pressure_mae, velocity_mae]
published:  # table 3
  shift_suv:
    estates alone, AeroSUV_full_scale_estate_transient: [8.60, 0.0378, 3.27, 0.255]
    fastbacks alone, AeroSUV_full_scale_fastback_transient: [8.38, 0.0370, 2.98, 0.228]
    together, AeroSUV_full_scale_estate_transient: [7.73, 0.0334, 2.80, 0.218]
    together, AeroSUV_full_scale_fastback_transient: [7.70, 0.0336, 2.68, 0.212]
