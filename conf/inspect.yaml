path: ???  # a folder of cases, one case, or one result file
output: null  # the YAML to write; by default NAME.yaml here, named after the path
dataset: {}  # what you know already: dataset.freestream.speed=30
