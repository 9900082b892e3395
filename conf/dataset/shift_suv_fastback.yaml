defaults: [shift_suv, _self_]
name: shift_suv_fastback
cases: [AeroSUV_full_scale_fastback_transient/run_*]
