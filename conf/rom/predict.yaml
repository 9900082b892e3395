model: ???  # the folder that rom.fit wrote
conditions: {}  # conditions.angle=57, or conditions.angle=[50,55,60]
table: null  # or a CSV with a column for each parameter and a row for each prediction
probes: null  # a CSV with the columns x, y, z and, if you like, name; only these points are computed
output: prediction.npy  # .npy, .vtu or .vtk; with probes, .csv
extrapolate: false  # true allows conditions outside the trained ranges
