"""Regressors that pass through the snapshots and have nothing to learn.

Each takes the space, conditions `x` (n, parameters) in unit coordinates and targets `y` (n, targets), and returns
a function of new conditions. One that does not suit the data raises ValueError.
"""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import CubicHermiteSpline, CubicSpline, RBFInterpolator, make_interp_spline
from scipy.optimize import linprog

from abupt.rom.space import Space

type Predictor = Callable[[np.ndarray], np.ndarray]

OVERLAP = 16


def linear(space: Space, x: np.ndarray, y: np.ndarray) -> Predictor:
    """Between the two neighbours; with several parameters, in the Delaunay simplex."""
    if x.shape[1] == 1:
        return _along_line(space, x, y, lambda knots, values: make_interp_spline(knots, values, k=1))
    return lambda queries: np.array([_barycentric(space, x - query) for query in queries]) @ y


def spline(space: Space, x: np.ndarray, y: np.ndarray) -> Predictor:
    return _along_line(space, x, y, CubicSpline)


def limited_spline(space: Space, x: np.ndarray, y: np.ndarray) -> Predictor:
    """A cubic whose slope at a snapshot leans to its calmer side, so that a jump of the wake does not ring."""

    def hermite(knots: np.ndarray, values: np.ndarray) -> Predictor:
        secants = np.diff(values, axis=0) / np.diff(knots)[:, None]
        roughness = (secants**2).sum(1, keepdims=True) + 1e-100
        lean = roughness[1:] / (roughness[1:] + roughness[:-1])
        slopes = lean * secants[:-1] + (1 - lean) * secants[1:]
        return CubicHermiteSpline(knots, values, np.vstack([secants[:1], slopes, secants[-1:]]))

    return _along_line(space, x, y, hermite)


def rbf(space: Space, x: np.ndarray, y: np.ndarray, kernel: str) -> Predictor:
    interpolator = RBFInterpolator(space.embed(x), y, kernel=kernel)
    return lambda queries: interpolator(space.embed(queries))


def _along_line(
    space: Space, x: np.ndarray, y: np.ndarray, curve: Callable[[np.ndarray, np.ndarray], Predictor]
) -> Predictor:
    if x.shape[1] > 1:
        raise ValueError("a spline follows one parameter only")
    order = x[:, 0].argsort()
    knots = x[order, 0]
    if space.circular[0]:  # repeat the snapshots a turn before and after, far enough for the ends not to matter
        turns, places = np.divmod(np.arange(-OVERLAP, len(x) + OVERLAP), len(x))
        knots, order = knots[places] + turns, order[places]
    fitted = curve(knots, y[order])
    return lambda queries: fitted(queries[:, 0])


def _barycentric(space: Space, offsets: np.ndarray) -> np.ndarray:
    """Weights of the snapshots at `offsets` from a query; beyond their hull, the nearest takes all.

    Of the convex weights that centre on the query, Delaunay's have the least mean squared distance. Asking for those
    needs no triangulation, whose size explodes with the number of parameters.
    """
    offsets = np.where(space.circular, (offsets + 0.5) % 1 - 0.5, offsets)
    distances = (offsets**2).sum(1)
    centred = np.vstack([np.ones(len(offsets)), offsets.T])
    solution = linprog(distances, A_eq=centred, b_eq=np.arange(len(centred)) == 0)
    return solution.x if solution.success else np.arange(len(offsets)) == distances.argmin()
