# Figure 14. Counts that the training split does not exceed are left out.
title: Force error against the number of training cases
variants:
  7 cases: [trainer.cases=7]
  14 cases: [trainer.cases=14]
  28 cases: [trainer.cases=28]
  56 cases: [trainer.cases=56]
  112 cases: [trainer.cases=112]
  224 cases: [trainer.cases=224]
  all cases: []
columns: [drag_predicted_error, lift_predicted_error, surface_pressure_mae]
