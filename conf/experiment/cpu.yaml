# @package _global_
# Under ten minutes on two cores.
size: {dim: 64, heads: 4, depth: 3}
points: {anchors: 128, queries: 512, neighbours: 8, radius: 5.0, oversampling: 4}
optimizer: {lr: 5e-4, muon_lr: 1e-3}
trainer: {max_steps: 8000, validations: 10}
