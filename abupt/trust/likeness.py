"""How like the training bodies a design is, judged from its shape alone."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from data_pipelines.case import Table

SAMPLES = 8192  # of the surface, to describe it by
WAVES = np.array([waves for waves in itertools.product(range(4), repeat=3) if sum(waves) <= 3])
RIDGE = 0.01  # of the bodies' variance: a difference much smaller than this is put down to tessellation


def describe(samples: Table, box: np.ndarray) -> np.ndarray:
    """The lowest cosine modes of a surface's area and normals, over its own `box`, so that size does not mask shape."""
    position, normal = samples["position"][:SAMPLES], samples["normal"][:SAMPLES]
    share = (position - box[0]) / np.maximum(box[1] - box[0], 1e-9)
    x, y, z = np.cos(np.pi * share.T[:, None] * np.arange(4)[:, None])
    modes = x[WAVES[:, 0]] * y[WAVES[:, 1]] * z[WAVES[:, 2]]
    return (modes @ np.column_stack([np.ones(len(normal)), normal])).ravel() / len(normal)


@dataclass
class Likeness:
    """The leverage that a design would have in a ridge regression on the training bodies' descriptions."""

    mean: list[float]
    precision: list[list[float]]
    usual: float  # what a training body reaches when it is left out: the 99th percentile

    @classmethod
    def of(cls, descriptions: Sequence[np.ndarray]) -> Self:
        # One body can be run in many conditions, and its twins would vouch for it when it is left out.
        distinct = np.unique(descriptions, axis=0)
        count, mean = len(distinct), distinct.mean(axis=0)
        scatter = (distinct - mean).T @ (distinct - mean)
        precision = np.linalg.inv(scatter + (RIDGE * np.trace(scatter) / count + 1e-6) * np.eye(len(mean)))
        inside = np.vecdot((distinct - mean) @ precision, distinct - mean) + 1 / count
        left_out = inside / (1 - inside) if count > 1 else inside
        return cls(mean.tolist(), precision.tolist(), float(np.quantile(left_out, 0.99)))

    def novelty(self, description: np.ndarray) -> float:
        """Up to 1 for a design like the training bodies, and more the less it is."""
        offset = description - self.mean
        return float(np.sqrt(offset @ self.precision @ offset / self.usual))

    def worth_simulating(self, descriptions: Sequence[np.ndarray]) -> list[int]:
        """A rank for each design, from 1. Each is the most novel one once those before it count as simulated."""
        offsets, precision = np.array(descriptions) - self.mean, np.array(self.precision)
        leverage, ranks = np.vecdot(offsets @ precision, offsets), [0] * len(offsets)
        for rank in range(1, len(offsets) + 1):
            chosen = int(leverage.argmax())
            learned = precision @ offsets[chosen] / np.sqrt(1 + max(leverage[chosen], 0))
            precision -= np.outer(learned, learned)
            leverage -= (offsets @ learned) ** 2
            ranks[chosen], leverage[chosen] = rank, -np.inf
        return ranks
