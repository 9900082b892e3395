# Every block attends to slice tokens, pooled from the anchors of surface and volume together.
defaults: [abupt, _self_]
blocks: ${first:${size.depth},tttttttttttt}
shared_weights: true
rotary_values: false
