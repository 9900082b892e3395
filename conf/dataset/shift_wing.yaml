# Every Mach number together, with the Mach number as a condition.
defaults: [_shift_wing, _self_]
name: shift_wing
conditions: [alpha, mach]
