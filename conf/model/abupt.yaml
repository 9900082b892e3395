dim: ${size.dim}
heads: ${size.heads}
# What each block attends to: g the geometry, s its own branch's anchors, c the other branch's.
blocks: ${first:${size.depth},gscscscscsss}
condition_dim: 16
lowest_frequency: 0.01  # of the position encodings, in radians a scaled unit; the highest is 1
wall_inputs: true  # normals on the surface; distance and direction to the wall in the volume
rotary_values: true  # attention reads where an anchor lies from the point, and not only what it holds
fan_in: true  # initial weights shrink with the root of a layer's inputs. false: 0.02 throughout
query_blocks: null  # queries pass through only so many of the last blocks. null: all
shared_weights: false  # one set of blocks for both branches
slices: 64  # Transolver's
