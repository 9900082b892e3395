checkpoint: ???  # a run folder, a model.safetensors, a .ckpt, or hf://owner/name on the Hub. A list is an ensemble
geometry: null  # a file, a folder, a glob or a list of them: STL, OBJ, PLY, VTP or VTK, gzipped or not
assemble: false  # true: the files are the parts of one body
designs: null  # in place of geometry: a CSV with a column `geometry` and a column for each condition
conditions: {}  # conditions.alpha=2, or a list for a polar: conditions.alpha=[0,1,2,3,4]

output: predictions
surface: true  # write NAME_surface.vtp
sensitivity: null  # drag, lift or lift_to_drag: its derivatives, in the surface file and in forces.csv
smoothing: null  # of those on the surface, in metres. null: 0.2 % of the body's diagonal
volume:  # coordinates are those of the geometry file
  grid: null  # points along x, y and z: [200,100,80]
  slices: {}  # volume.slices.y=[0,5]
  resolution: 400  # points along a slice's longer side
  box: null  # of the grid and slices: [xmin,xmax,ymin,ymax,zmin,zmax]. null: the body and its near wake
  points: null  # a mesh, a .npy of shape (n, 3), or a CSV with x, y and z

# The geometry file's frame. null: that of the training files.
units: null  # m, cm, mm, in or ft
flow: null  # the axis that points downstream, such as +x or -z
up: null
offset: null  # [x,y,z] in metres, added once the body is turned to x downstream and z up
allow_coarse: false  # true: coarse facets are the true shape, so flag them and go on

reference_area: null  # m². null: that of the training cases
reference_length: null  # m, for the moments' coefficients. null: the body's length
moment_centre: [0, 0, 0]  # in the geometry file's coordinates

device: auto  # cuda or cpu
precision: auto  # fp16, bf16 or fp32. auto: fp16 on a GPU; on a CPU fp32, or bf16 where that is faster
