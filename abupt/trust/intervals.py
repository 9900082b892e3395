"""Intervals for drag and lift, from a model's errors on cases that it was not trained on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

LEVEL = 0.9
FEWEST_CASES = 4
type Calibration = dict[str, list[list[float]]]  # by case: true and predicted drag and lift, over dynamic pressure


@dataclass
class Intervals:
    errors: np.ndarray  # (cases, 2): the sizes of the errors in drag and lift, over the dynamic pressure

    @classmethod
    def of(cls, members: Sequence[Calibration]) -> Self | None:
        """For the mean of some models, from the cases that none of them trained on. None if those are too few."""
        shared = [name for name in members[0] if all(name in member for member in members)]
        if len(shared) < FEWEST_CASES:
            return None
        forces = np.mean([[member[name] for name in shared] for member in members], axis=0)
        return cls(np.abs(forces[:, 0] - forces[:, 1]))

    def around(self, drag: float, lift: float, dynamic_pressure: float) -> dict[str, float]:
        bounds: dict[str, float] = {}
        for name, force, errors in zip(("drag", "lift"), (drag, lift), self.errors.T, strict=True):
            reach = half_width(errors, LEVEL) * dynamic_pressure
            bounds |= {f"{name}_low": force - reach, f"{name}_high": force + reach}
        return bounds


def half_width(errors: np.ndarray, level: float) -> float:
    """Split conformal prediction. With too few errors to rank, they are taken as normal, and Student's t applies."""
    rank = math.ceil(round((len(errors) + 1) * level, 9))
    if rank <= len(errors):
        return float(np.sort(errors)[rank - 1])
    return float(stdtrit(len(errors), (1 + level) / 2) * np.sqrt(np.mean(errors**2)))
