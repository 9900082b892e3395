# @package _global_
# About three minutes on two cores.
defaults: [cpu, _self_]

trainer: {max_steps: 3200, validations: 5}
