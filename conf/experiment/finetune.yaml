# @package _global_
# The default with init=: a short run, for a few new cases.
run_dir: runs/${dataset.name}-finetuned
optimizer: {lr: 1e-4, muon_lr: 2e-4}
trainer: {max_steps: 1000, validations: 10}
