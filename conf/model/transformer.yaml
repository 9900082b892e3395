# Every block attends to the anchors of surface and volume together.
defaults: [abupt, _self_]
blocks: ${first:${size.depth},aaaaaaaaaaaa}
shared_weights: true
rotary_values: false
