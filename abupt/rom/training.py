"""Adam on a small leaky-ReLU network, compiled.

The paper's recipe is 115,000 steps on four cases each. Such a step is a few microseconds of arithmetic, far less than
a framework spends on dispatching it, so the whole loop is one compiled call.
"""

import numba
import numpy as np

compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
BETA_1, BETA_2, EPSILON = np.array([0.9, 0.999, 1e-7], np.float32)  # TensorFlow's, which the paper uses


@compiled
def train(
    weights: np.ndarray,
    sizes: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    epochs: np.ndarray,
    batch_size: int,
    learning_rate: float,
    slope: np.float32,
) -> None:
    """Minimise the mean squared error in place. Each row of `epochs` is an order in which to visit the cases."""
    gradient, mean, square = np.zeros_like(weights), np.zeros_like(weights), np.zeros_like(weights)
    layers, gradients = _layers(weights, sizes), _layers(gradient, sizes)
    # A last column of ones multiplies the biases.
    inputs = [np.ones((batch_size, size + 1), np.float32) for size in sizes[:-1]]
    outputs = [np.zeros((batch_size, size), np.float32) for size in sizes[1:]]
    step = 0
    for order in epochs:
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            _forward(layers, inputs, outputs, x, batch, slope)
            _backward(layers, gradients, inputs, outputs, y, batch, slope)
            step += 1
            rate = np.float32(learning_rate * np.sqrt(1 - BETA_2 ** float(step)) / (1 - BETA_1 ** float(step)))
            for i in range(len(weights)):
                mean[i] = gradient[i] + BETA_1 * (mean[i] - gradient[i])
                square[i] = gradient[i] * gradient[i] + BETA_2 * (square[i] - gradient[i] * gradient[i])
                weights[i] -= rate * mean[i] / (np.sqrt(square[i]) + EPSILON)


@compiled
def _layers(flat: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    layers, start = [], 0
    for i in range(len(sizes) - 1):
        stop = start + (sizes[i] + 1) * sizes[i + 1]
        layers.append(flat[start:stop].reshape(sizes[i] + 1, sizes[i + 1]))
        start = stop
    return layers


@compiled
def _forward(layers: list, inputs: list, outputs: list, x: np.ndarray, batch: np.ndarray, slope: np.float32) -> None:
    for row, case in enumerate(batch):
        for j in range(x.shape[1]):
            inputs[0][row, j] = x[case, j]
    for i in range(len(layers)):
        output = np.dot(inputs[i], layers[i], outputs[i])
        if i + 1 < len(layers):
            activated = inputs[i + 1]
            for row in range(len(output)):
                for j in range(output.shape[1]):
                    activated[row, j] = max(output[row, j], slope * output[row, j])


@compiled
def _backward(
    layers: list, gradients: list, inputs: list, outputs: list, y: np.ndarray, batch: np.ndarray, slope: np.float32
) -> None:
    """Overwrite each layer's output with the loss's derivative by it, and fill `gradients`."""
    last = outputs[-1]
    factor = np.float32(2 / (len(batch) * y.shape[1]))
    for row, case in enumerate(batch):
        for j in range(y.shape[1]):
            last[row, j] = factor * (last[row, j] - y[case, j])
    last[len(batch) :] = 0  # an epoch's last batch may be short
    for i in range(len(layers) - 1, -1, -1):
        np.dot(inputs[i].T, outputs[i], gradients[i])
        if i:
            below, activated = np.dot(outputs[i], layers[i][:-1].T, outputs[i - 1]), inputs[i]
            for row in range(len(below)):
                for j in range(below.shape[1]):
                    below[row, j] *= np.float32(1) if activated[row, j] > 0 else slope
