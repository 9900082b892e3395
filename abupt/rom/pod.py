"""Proper orthogonal decomposition of each component, by the method of snapshots.

One pass over the data gives the snapshots' inner products. Every decomposition, of all cases or of a fold, and every
sum of squared errors follows from that small matrix. As in the paper, no mean is removed.

Shapes: n cases, c components, m modes, p points.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from abupt.rom.settings import ENERGY_POWERS
from abupt.rom.snapshots import Snapshots, require_finite

NOISE = 1e-7  # below this share of the first singular value, a mode is the rounding of its square


@dataclass(frozen=True)
class Pod:
    singular_values: np.ndarray  # (c, m), zero beyond a component's rank
    coefficients: np.ndarray  # (n, c, m)

    @property
    def ranks(self) -> np.ndarray:
        return np.maximum(np.count_nonzero(self.singular_values, axis=1), 1)

    @property
    def recipes(self) -> np.ndarray:
        """(c, m, n): each mode as a weighted sum of the snapshots."""
        squares = np.where(self.singular_values > 0, self.singular_values**2, 1)
        return np.moveaxis(self.coefficients / squares, 0, -1)

    def cumulative_energy(self, energy_of: str) -> np.ndarray:
        sums = np.cumsum(self.singular_values ** ENERGY_POWERS[energy_of], axis=1)
        return np.divide(sums, sums[:, -1:], out=np.ones_like(sums), where=sums > 0)

    def counts(self, energy: float, energy_of: str) -> np.ndarray:
        """The fewest modes of each component that hold `energy`."""
        return (self.cumulative_energy(energy_of) < energy).sum(1) + 1


def inner_products(snapshots: Snapshots) -> np.ndarray:
    """(c, n, n), in double precision because it holds squares."""
    products = np.errstate(invalid="ignore", over="ignore")(lambda block: block @ block.mT)
    with np.errstate(invalid="ignore"):
        gram = functools.reduce(np.add, snapshots.map_blocks(products, np.float64, "Decomposing"))
    finite = gram.diagonal(axis1=1, axis2=2).max(0) < float(np.finfo(np.float32).max) ** 2
    require_finite(finite.all(), snapshots.names[finite.argmin()])
    return gram


def decompose(gram: np.ndarray) -> Pod:
    squares, vectors = np.linalg.eigh(gram)
    values, vectors = np.sqrt(squares[:, ::-1].clip(0)), vectors[..., ::-1]
    values[values < NOISE * values[:, :1]] = 0
    # A mode's sign is arbitrary. Fixing it makes a network's training repeatable between machines.
    signs = np.where(vectors[:, :1] < 0, -1, 1)
    return Pod(values, np.ascontiguousarray(np.moveaxis(vectors * signs * values[:, None], 1, 0)))


def mode_blocks(snapshots: Snapshots, pod: Pod, counts: np.ndarray) -> Iterator[np.ndarray]:
    """For one block of points after another, the leading modes of each component in turn: (counts.sum(), p)."""
    recipes = [recipe[:count].astype(np.float32) for recipe, count in zip(pod.recipes, counts, strict=True)]

    def combine(block: np.ndarray) -> np.ndarray:
        modes = np.empty((counts.sum(), block.shape[-1]), np.float32)
        for recipe, values, rows in zip(recipes, block, by_component(modes, counts), strict=True):
            np.matmul(recipe, values, out=rows)
        return modes

    return snapshots.map_blocks(combine, np.float32, "Building modes")


def by_component(modes: np.ndarray, counts: np.ndarray) -> list[np.ndarray]:
    return [modes[stop - count : stop] for count, stop in zip(counts, counts.cumsum(), strict=True)]
