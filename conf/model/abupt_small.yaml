defaults: [abupt, _self_]
dim: 64
heads: 2
blocks: gcs
