# @package _global_
# What sections 3.2.2 and 3.4.2 of the report share. anchors=cad gives its section 3.5.4.
anchors: mesh
model: {lowest_frequency: 1e-4, wall_inputs: false, rotary_values: false, fan_in: false}
points:
  queries: ${points.anchors}
  supernodes: 16384
  geometry: 65536
  radius: 0.25
  volume_anchors: grid
  box: domain
  extent: 1000.0
optimizer: {lr: 5e-5, muon_lr: null, final_lr_ratio: 0.02, warmup: 0.05, weight_decay: 0.05, clip: 0.25, ema_rate: 1e-4}
trainer: {max_steps: 400000, batch_size: 1}
