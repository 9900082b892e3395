defaults: [abupt, _self_]
dim: 384
heads: 6
