title: AB-UPT against its baselines
variants:
  Transolver: [model=transolver]
  Transformer: [model=transformer]
  AB-UPT: [model=abupt]
  AB-UPT large: [model=abupt_large]
group_by: family
columns: [surface_pressure_mae, wall_shear_mae, volume_pressure_mae, velocity_mae, hours]
published:  # tables 4 and 9. On the wings the baselines had 200,000 steps, and AB-UPT the 400,000 that all get here
  shift_suv:
    Transolver, AeroSUV_full_scale_estate_transient: [8.04, 0.0353, 2.96, 0.235, 9.5]
    Transolver, AeroSUV_full_scale_fastback_transient: [8.00, 0.0355, 2.83, 0.229, 9.5]
    Transformer, AeroSUV_full_scale_estate_transient: [7.70, 0.0335, 2.78, 0.217, 16.5]
    Transformer, AeroSUV_full_scale_fastback_transient: [7.70, 0.0337, 2.66, 0.212, 16.5]
    AB-UPT, AeroSUV_full_scale_estate_transient: [7.37, 0.0318, 2.72, 0.206, 13.5]
    AB-UPT, AeroSUV_full_scale_fastback_transient: [7.37, 0.0321, 2.61, 0.201, 13.5]
    AB-UPT large, AeroSUV_full_scale_estate_transient: [6.47, 0.0285, 2.56, 0.189, 22.3]
    AB-UPT large, AeroSUV_full_scale_fastback_transient: [6.50, 0.0291, 2.49, 0.188, 22.3]
  shift_wing_m05:
    Transolver, OnShape_luminary_crm_version001: [8.24, 0.559, 9.51, 3.04, 4.7]
    Transformer, OnShape_luminary_crm_version001: [5.78, 0.551, 6.87, 2.37, 16.3]
    AB-UPT, OnShape_luminary_crm_version001: [5.24, 0.549, 6.46, 2.30, 25.0]
  shift_wing_m085:
    Transolver, OnShape_luminary_crm_version001: [30.7, 1.486, 46.1, 6.77, 4.7]
    Transformer, OnShape_luminary_crm_version001: [19.3, 1.464, 29.8, 4.40, 16.3]
    AB-UPT, OnShape_luminary_crm_version001: [17.7, 1.459, 28.1, 4.23, 25.0]
