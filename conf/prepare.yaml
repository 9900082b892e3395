defaults:
  - dataset: demo  # any of its facts can be set: dataset.source=DIR dataset.store=DIR dataset.volume.fraction=0.2
  # Your own runs: dataset=folder dataset.source=DIR, or dataset=FILE.yaml from `abupt inspect`.
  # From the Hub: dataset.max_cases=20 for a quick start, dataset.workers=8 for more cases at once.
  - _self_
