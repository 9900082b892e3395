# @package _global_
# The report's recipe in its CAD setting, at the size of experiment=cpu, with the learning rate that suits a short run.
defaults: [_report, _self_]

size: {dim: 64, heads: 4, depth: 3}
anchors: cad
points: {anchors: 128, queries: 512, supernodes: 128, geometry: 512, neighbours: 8, radius: 3.0}
optimizer: {lr: 5e-4}
trainer: {max_steps: 9000, validations: 10}
