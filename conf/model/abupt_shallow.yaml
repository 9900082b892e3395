# For tens of millions of points: the anchors pass through every block, and queries through the last three.
defaults: [abupt, _self_]
query_blocks: 3
