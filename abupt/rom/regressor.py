"""From conditions to mode coefficients, by any of the named regressors."""

from typing import Self

import numpy as np

from abupt.rom.settings import Network
from abupt.rom.space import Space
lazy from abupt.rom import gaussian_process, interpolation, network


class Regressor:
    """Wholly defined by plain arrays, its data and what it learned from them, so that a saved model runs no code.

    `x` is (n, parameters) in the space's unit coordinates, and `y` is (n, c, m).
    """

    def __init__(self, name: str, space: Space, x: np.ndarray, y: np.ndarray, learned: dict[str, np.ndarray]) -> None:
        self.name, self.space, self.x, self.y, self.learned = name, space, x, y, learned
        targets = y.reshape(len(y), -1)
        self._predict: interpolation.Predictor
        if name == "network":
            self._predict = lambda queries: network.predict(learned, space.embed(queries))
        elif name.startswith("gp_"):
            process = gaussian_process.restore(name, space.embed(x), targets, learned["hyperparameters"])
            self._predict = lambda queries: process.predict(space.embed(queries))
        elif name.startswith("rbf_"):
            self._predict = interpolation.rbf(space, x, targets, kernel=name.removeprefix("rbf_"))
        else:
            self._predict = getattr(interpolation, name)(space, x, targets)

    @classmethod
    def fit(cls, name: str, space: Space, x: np.ndarray, y: np.ndarray, counts: np.ndarray, settings: Network) -> Self:
        """Raises ValueError if the regressor does not suit the data. Only `counts` (c,) modes need be right."""
        learned = {}
        if name == "network":
            learned = network.learn(space.embed(x), y, counts, settings)
        elif name.startswith("gp_"):
            learned = {"hyperparameters": gaussian_process.learn(name, space.embed(x), y.reshape(len(y), -1))}
        return cls(name, space, x, y, learned)

    def __call__(self, queries: np.ndarray) -> np.ndarray:
        return self._predict(queries).reshape(len(queries), *self.y.shape[1:])
