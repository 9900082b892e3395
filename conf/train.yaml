defaults:
  - dataset: demo  # any of its facts can be set: dataset.source=DIR dataset.store=DIR
  - model: abupt
  - _self_
  - experiment: null  # the demo brings its own

run_dir: runs/${dataset.name}
seed: 0
init: null  # a trained model to fine-tune. It brings its own model, anchors and points, and experiment=finetune
report: true  # write evaluation/report.html when training ends

size: {dim: 192, heads: 3, depth: 12}  # of whichever model is chosen; abupt_large doubles the width
anchors: cad  # cad: drawn from the geometry alone. mesh: from the CFD meshes, with the loss on the anchors
points:
  anchors: 8192  # for each branch
  queries: 8192  # for each branch; with cad anchors the loss is taken here
  supernodes: ${points.anchors}
  geometry: ${times:4,${points.supernodes}}  # the points that the supernodes pool
  neighbours: 32  # at most, for each supernode
  radius: 1.0  # of the pooling, in scaled units
  volume_anchors: near_wall  # with cad anchors. near_wall: pushed off the surface. grid: regular, in the box
  box: body  # body or domain: what is scaled to...
  extent: 100.0  # ...this length
  oversampling: 1  # evaluation and prediction draw this many times the anchors, supernodes, geometry points and neighbours
  pitch: 0.0  # degrees, at most, by which training turns a body in free air together with its stream

optimizer:
  lr: 1e-4  # Lion's peak
  muon_lr: 2e-4  # the peak for the blocks' matrices; null leaves them to Lion
  final_lr_ratio: 0.02
  warmup: 0.05  # share of the steps
  weight_decay: 0.05
  clip: 0.25  # the gradient's greatest norm
  ema_rate: 1e-4  # higher in the early steps, so that short runs are right too
  rank: null  # with init: change the blocks' matrices only by this rank. null: in full

trainer:
  max_steps: 200000
  cases: null  # train on only so many cases of the training split
  batch_size: 1  # of each rank
  accumulate: 1  # batches in a step
  validations: 40  # in the whole run
  # Of matrix products and attention: fp16, bf16 or fp32. auto: fp16 on a GPU, and on a CPU fp32, or bf16 if it has
  # the instructions and the model is at least 128 wide.
  precision: auto
  device: auto  # cuda or cpu
  compile: null  # null: on a GPU only
  workers: null  # loader processes. null: up to 8 with a GPU, none on a CPU
  save_minutes: 10.0  # between checkpoints, at most; validations and signals write one too
  copy_store: false  # train from a copy under TMPDIR, on the node's own disk

logger: csv  # wandb: mirror metrics.csv, the settings and the test figures to Weights & Biases
wandb:  # with logger=wandb
  mode: online  # or offline; it goes offline by itself without a key or a server
  project: abupt
  entity: null  # null: the key's default
