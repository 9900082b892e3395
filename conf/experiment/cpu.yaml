# @package _global_
# Under ten minutes on two cores.
size: {dim: 64, heads: 4, depth: 3}
points: {anchors: 128, queries: 512, neighbours: 8, radius: 5.0, oversampling: 4, pitch: 1.5}
optimizer: {lr: 7e-4, muon_lr: 1.5e-3, weight_decay: 0.1}
trainer: {max_steps: 9000, validations: 10}
