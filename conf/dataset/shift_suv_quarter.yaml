# Luminary SHIFT-SUV at quarter scale, both families, CC BY-NC 4.0.
defaults: [shift_suv, _self_]
name: shift_suv_quarter
cases: [AeroSUV_qrtr_scale_*_transient/run_*]
freestream: {speed: 50.0}
reference_area: 0.154  # a sixteenth of the full scale's; no source gives it
forces: null  # the fields are the mean of the last 6,000 steps, of a number that no source gives
