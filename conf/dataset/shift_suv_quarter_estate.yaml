defaults: [shift_suv_quarter, _self_]
name: shift_suv_quarter_estate
cases: [AeroSUV_qrtr_scale_estate_transient/run_*]
