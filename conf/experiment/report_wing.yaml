# @package _global_
defaults:
  - _report
  - _self_
  - override /dataset: shift_wing_m085

points: {anchors: 8192}
trainer: {precision: fp32}
