# The steps are those that take one core about two minutes. tests/benchmarks/physicsnemo_peers.py gives its models as long.
title: Recipes and baselines at equal compute, from the geometry alone
settings: [trainer.validations=1, report=false]
report_settings: null
variants:
  default: [experiment=cpu, trainer.max_steps=1750]
  report, rate 3e-4: [experiment=cpu_report, trainer.max_steps=2200, optimizer.lr=3e-4]
  report, rate 1e-3: [experiment=cpu_report, trainer.max_steps=2200, optimizer.lr=1e-3]
  Transformer: [experiment=cpu, model=transformer, trainer.max_steps=1800]
  Transolver: [experiment=cpu, model=transolver, trainer.max_steps=2200]
columns: [surface_pressure_mae, wall_shear_mae, volume_pressure_mae, velocity_mae, drag_predicted_error, hours]
