"""The paper's dense network, in its three formulations: each is a batch of networks that share out the modes."""

import itertools

import numpy as np

from abupt.rom.settings import Network
from abupt.rom.threads import in_threads
from data_pipelines.errors import require
lazy from abupt.rom.training import train


def learn(x: np.ndarray, y: np.ndarray, counts: np.ndarray, settings: Network) -> dict[str, np.ndarray]:
    """Train on conditions in 0..1 and coefficients `y` (n, c, m), of which `counts` (c,) will be used."""
    everything = np.arange(y[0].size).reshape(y.shape[1:])
    retained = [modes[:count] for modes, count in zip(everything, counts, strict=True)]
    shares = {"per_mode": list(np.concat(retained)[:, None]), "all_modes": list(everything), "retained_modes": retained}
    targets = shares[settings.formulation]

    y = y.reshape(len(y), -1)
    centre, radius = (y.max(0) + y.min(0)) / 2, np.ptp(y, axis=0) / 2
    scaled = np.divide(y - centre, radius, out=np.zeros_like(y), where=radius > 0)
    hidden = np.array([x.shape[1], *[settings.width] * settings.depth])
    random = np.random.default_rng(settings.seed)
    epochs = random.permuted(np.tile(np.arange(len(x), dtype=np.int16), (settings.epochs, 1)), axis=1)

    def trained(columns: np.ndarray) -> np.ndarray:
        sizes = np.append(hidden, len(columns))
        weights = _glorot(sizes, np.random.default_rng([settings.seed, columns[0]]))
        inputs, outputs = (np.ascontiguousarray(array, np.float32) for array in (x, scaled[:, columns]))
        options = settings.batch_size, float(settings.learning_rate), np.float32(settings.slope)
        train(weights, sizes, inputs, outputs, epochs, *options)
        require(np.isfinite(weights).all(), "The network's training diverged. Lower network.learning_rate.")
        return weights

    learned = {"centre": centre, "radius": radius, "hidden": hidden, "slope": np.array([settings.slope])}
    for i, weights in enumerate(in_threads(trained, targets, "Training networks")):
        learned |= {f"{i}.weights": weights, f"{i}.columns": targets[i]}
    return learned


def predict(learned: dict[str, np.ndarray], x: np.ndarray) -> np.ndarray:
    scaled = np.zeros((len(x), len(learned["centre"])))
    for i in range(sum(name.endswith(".weights") for name in learned)):
        columns, weights, activated = learned[f"{i}.columns"], learned[f"{i}.weights"], x
        for fan_in, fan_out in itertools.pairwise([*learned["hidden"], len(columns)]):
            layer, weights = np.split(weights, [(fan_in + 1) * fan_out])
            output = activated @ layer[:-fan_out].reshape(fan_in, fan_out) + layer[-fan_out:]
            activated = np.maximum(output, learned["slope"] * output)
        scaled[:, columns] = output
    return learned["centre"] + learned["radius"] * scaled


def _glorot(sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each layer's matrix and then its biases, end to end, started as TensorFlow starts them."""
    parts = []
    for fan_in, fan_out in itertools.pairwise(sizes):
        parts += [random.uniform(-1, 1, fan_in * fan_out) * np.sqrt(6 / (fan_in + fan_out)), np.zeros(fan_out)]
    return np.concat(parts, dtype=np.float32)
