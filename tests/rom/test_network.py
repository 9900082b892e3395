import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch

from abupt.cli import configure
from abupt.rom import network
from abupt.rom.settings import Fit, Network
from abupt.rom.training import train

PAPER = configure("rom.fit", Fit, ["cases=unused", "experiment=paper"])


def test_the_paper_experiment_is_the_paper():
    assert (PAPER.regressors, PAPER.energy, PAPER.energy_of) == (["network"], 0.8, "singular_values")
    assert PAPER.network == Network("all_modes", 6, 32, 0.2, epochs=5000, batch_size=4, learning_rate=0.001, seed=0)


def test_the_compiled_loop_takes_the_steps_that_torch_takes():
    random, sizes = np.random.default_rng(0), np.array([2, 8, 8, 3])
    x, y = random.random((10, 2), np.float32), random.random((10, 3), np.float32)
    epochs = np.array([random.permutation(10) for _ in range(10)], np.int16)
    start = network._glorot(sizes, random)

    expected = torch.tensor(start, requires_grad=True)
    adam = torch.optim.Adam([expected], lr=0.01)
    for step, batch in enumerate((batch for order in epochs for batch in np.split(order, [4, 8])), 1):
        activated, rest = torch.tensor(x[batch]), expected
        for fan_in, fan_out in itertools.pairwise(sizes):
            layer, rest = rest[: (fan_in + 1) * fan_out].view(-1, fan_out), rest[(fan_in + 1) * fan_out :]
            output = activated @ layer[:-1] + layer[-1]
            activated = torch.nn.functional.leaky_relu(output, 0.2)
        adam.zero_grad()
        torch.nn.functional.mse_loss(output, torch.tensor(y[batch])).backward()
        adam.param_groups[0]["eps"] = 1e-7 / (1 - 0.999**step) ** 0.5  # where TensorFlow adds its epsilon
        adam.step()

    weights = start.copy()
    train(weights, sizes, x, y, epochs, 4, 0.01, np.float32(0.2))
    assert abs(weights - start).max() > 0.1
    np.testing.assert_allclose(weights, expected.detach(), atol=1e-4)


@pytest.mark.parametrize(
    ("formulation", "outputs"), [("per_mode", [1, 1, 1]), ("all_modes", [3, 3]), ("retained_modes", [2, 1])]
)
def test_each_formulation_learns_the_retained_coefficients(formulation, outputs):
    x = np.linspace(0, 1, 20)[:, None]
    y = (100 + 50 * np.sin(x * [1, 2, 3, 4, 3, 2])).reshape(20, 2, 3)
    settings = replace(PAPER.network, formulation=formulation, epochs=500)
    learned = network.learn(x, y, np.array([2, 1]), settings)
    assert [len(columns) for name, columns in learned.items() if name.endswith("columns")] == outputs
    np.testing.assert_allclose(network.predict(learned, x)[:, [0, 1, 3]], y.reshape(20, 6)[:, [0, 1, 3]], atol=4)
