defaults: [shift_suv_quarter, _self_]
name: shift_suv_quarter_fastback
cases: [AeroSUV_qrtr_scale_fastback_transient/run_*]
