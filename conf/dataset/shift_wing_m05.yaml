defaults: [_shift_wing, _self_]
name: shift_wing_m05
only: {mach: 0.5}
