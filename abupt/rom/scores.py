"""The errors of a predicted field, and the linear interpolation that it is held against."""

import numpy as np

from abupt.rom.regressor import Regressor
from abupt.rom.snapshots import Snapshots
from abupt.rom.space import Space

LINEAR = "linear interpolation"


def paper_errors(error: np.ndarray, free_stream: float | None) -> dict[str, float]:
    """The paper's equations 2 to 4, of simulated minus predicted values. The average keeps its sign."""
    scaled = error.astype(float) / (free_stream or 1)
    return {"max": float(abs(scaled).max()), "rms": float(np.mean(scaled**2) ** 0.5), "average": float(scaled.mean())}


def unit_label(free_stream: float | None) -> str:
    return f" / {free_stream:g}" if free_stream else ""


def between_snapshots(training: Snapshots, space: Space, values: np.ndarray) -> np.ndarray:
    """Linear interpolation of whole snapshots at `values` (parameters,), as (points, components)."""
    shares = np.eye(len(training))[:, None]
    weights = Regressor("linear", space, space.unit(training.values), shares, {})(space.unit(values[None])).ravel()
    return np.asarray(sum(weights[case] * training.read(case) for case in weights.nonzero()[0]))
