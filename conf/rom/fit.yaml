defaults:
  - _self_
  - network: paper  # network.depth=4 and so on; --check lists its settings
  - experiment: null

cases: ???  # a CSV with a `file` column (.npy or VTK, relative to the CSV) and a column for each parameter
mesh: null  # for .npy snapshots; needed only for VTK output, probes and pictures
field: null  # the array to read from VTK snapshots, and the name in outputs
parameters: null  # the columns to use, such as [angle,speed]; null takes all
output: rom

# Cross-validation picks one. Add `network` to try the paper's too, which takes far longer than the rest together.
regressors:
  [linear, spline, limited_spline, rbf_linear, rbf_thin_plate_spline, rbf_cubic, rbf_quintic, gp_matern, gp_gaussian]
folds: 10  # 0 skips cross-validation, and with it the error estimate

# Cross-validation picks the number of modes of each component, unless one of these two is set.
modes: null
energy: null  # a fraction, such as 0.8
energy_of: singular_values  # as the paper's table 1; or `squares`, the usual meaning

# An angle in degrees that goes round the circle is found by itself. periods.phase=6.283185 sets one; 0 means none.
periods: {}
