# Your own runs: dataset=folder dataset.source=DIR. See docs/data.md.
description: null  # the YAML that holds their facts; dataset=FILE.yaml is short for this
