defaults: [abupt, _self_]
dim: ${times:2,${size.dim}}
heads: ${times:2,${size.heads}}
