# @package _global_
defaults:
  - _report
  - _self_
  - override /dataset: shift_suv

points: {anchors: 16384}
trainer: {precision: fp16}
