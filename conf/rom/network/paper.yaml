formulation: all_modes  # one network a component; or `retained_modes`; or `per_mode`, a network for each mode
depth: 6  # hidden layers
width: 32
slope: 0.2  # of the leaky ReLU
epochs: 5000
batch_size: 4
learning_rate: 0.001  # Adam
seed: 0
