defaults: [shift_suv, _self_]
name: shift_suv_estate
cases: [AeroSUV_full_scale_estate_transient/run_*]
