device: auto  # cuda or cpu
anchors: null  # counts to time in place of the sizes below: [256,1024,4096]
recipe: []  # overrides of the training settings for every row: '["model=abupt_large","trainer.compile=true"]'
plain: true  # also time the plain path
output: null  # a JSON file for the figures

cuda:
  sizes:  # the report's two
    SUV: [experiment=report_suv]
    wing: [experiment=report_wing, trainer.precision=auto]
  anchors: []
  steps: 100
  plain_steps: 5
  decoded: 9000000  # points
cpu:
  sizes: {}
  anchors: [256, 1024]  # for each branch, in the report's recipe, with as many supernodes
  steps: 8
  plain_steps: 4
  decoded: 32768
