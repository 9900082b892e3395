"""The error to expect at a condition: that of held-out cases nearby, scaled by how far it is from the snapshots."""

import numpy as np
from scipy.spatial.distance import cdist

from abupt.rom.space import Space

CANDIDATES = 4096


def gaps(space: Space, x: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The standard deviation at `queries` of a random walk that is known at `x`: zero there, and largest between."""
    known = space.embed(x)
    system = np.pad(cdist(known, known), (0, 1), constant_values=1)
    system[-1, -1] = 0
    distances = np.pad(cdist(known, space.embed(queries)), ((0, 1), (0, 0)), constant_values=1)
    return np.sqrt((distances * np.linalg.solve(system, distances)).sum(0).clip(0))


def expected_errors(
    space: Space, x: np.ndarray, held: np.ndarray, held_gaps: np.ndarray, held_errors: np.ndarray, queries: np.ndarray
) -> np.ndarray:
    """In a gap narrower than those tried, the error falls as if the field could jump; in a wider, it rises linearly."""
    ratios = gaps(space, x, queries)[:, None] / held_gaps
    scaled = held_errors * np.maximum(ratios, ratios**2)
    distances = cdist(space.embed(queries), space.embed(x[held])) + 1e-9
    nearness = (distances.min(1, keepdims=True) / distances) ** (x.shape[1] + 2)
    return np.sqrt(np.average(scaled**2, axis=1, weights=nearness))


def candidates(space: Space, x: np.ndarray) -> np.ndarray:
    """Where another case might be simulated: between neighbours on a line, or anywhere in the trained ranges."""
    if x.shape[1] > 1:
        return np.random.default_rng(0).random((CANDIDATES, x.shape[1]))
    knots = np.append(np.sort(x[:, 0]), [1] if space.circular[0] else [])
    return ((knots[1:] + knots[:-1]) / 2)[:, None]
