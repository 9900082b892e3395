defaults: [_shift_wing, _self_]
name: shift_wing_m085
only: {mach: 0.85}
