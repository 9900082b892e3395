model: ???  # the folder that rom.fit wrote
cases: ???  # a CSV like the one that it was fitted to
output: null  # null is the model's evaluation/ folder
field: null  # the array to read from VTK snapshots, if not the model's
training: null  # the CSV that the model was fitted to, if it has moved; linear interpolation needs its snapshots
free_stream: null  # divides the max, RMS and average errors, as in the paper
error_fields: worst  # the cases whose error is written as VTK, if the model has a mesh: worst, all or none
extrapolate: false
