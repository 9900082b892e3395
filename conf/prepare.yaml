defaults:
  - dataset: demo  # any of its facts can be set: dataset.source=DIR dataset.store=DIR dataset.volume.fraction=0.2
  - _self_
