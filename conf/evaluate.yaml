defaults:
  - _self_
  - dataset: null  # the run's own; dataset.source=DIR scores other cases of the same layout

dataset: {}
checkpoint: ???  # a run folder, a model.safetensors or a .ckpt
split: test  # test, validation, train or all
output: null  # by default, evaluation/ in the run folder
report: true  # also write report.html and its figures
device: auto  # cuda or cpu
precision: auto  # fp16, bf16 or fp32. auto: fp16 on a GPU; on a CPU fp32, or bf16 where that is faster
