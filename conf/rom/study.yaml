defaults:
  - _self_
  - network: paper  # network.epochs=500 and so on; --check lists its settings

# energy: the three formulations against retained energy (the paper's tables 1 to 3 and its error fields)
# depth, width: the same for networks of other sizes
# modes: the spectrum, and pictures of the leading modes
study: energy

cases: ???  # these four as for rom.fit
mesh: null
field: null
parameters: null
output: rom-study

hold_out: {}  # the case to test on, such as hold_out.angle=56
modes_from: training  # or `all`, as in the paper, where the held-out case shapes the modes
free_stream: null  # divides the errors
components: null  # such as [0]; null takes all
energies: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0]
energy_of: singular_values  # as the paper's table 1; or `squares`, the usual meaning

formulations: [per_mode, all_modes, retained_modes]
depths: [2, 3, 4, 5, 6, 7, 8]
widths: [4, 8, 16, 32]
pictures: 6  # modes shown of each component
