# @package _global_
# The paper's choice: one network for all modes of a component, of which those with 80 % of the energy are used.
regressors: [network]
folds: 0
energy: 0.8
