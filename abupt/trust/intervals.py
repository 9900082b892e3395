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
    """The true and predicted drag and lift areas, (cases, 2) each."""

    true: np.ndarray
    predicted: np.ndarray

    @classmethod
    def of(cls, members: Sequence[Calibration]) -> Self | None:
        """For the mean of some models, from the cases that none of them trained on. None if those are too few."""
        shared = [name for name in members[0] if all(name in member for member in members)]
        if len(shared) < FEWEST_CASES:
            return None
        return cls(*np.mean([[member[name] for name in shared] for member in members], axis=0).transpose(1, 0, 2))

    def around(self, drag: float, lift: float, dynamic_pressure: float, level: float = LEVEL) -> dict[str, float]:
        """The error of drag grows with it. That of lift, which can pass through zero, does not."""
        errors = np.abs(self.true - self.predicted)
        drag_reach = half_width(errors[:, 0] / np.abs(self.predicted[:, 0]), level) * abs(drag)
        lift_reach = half_width(errors[:, 1], level) * dynamic_pressure
        return {
            "drag_low": drag - drag_reach,
            "drag_high": drag + drag_reach,
            "lift_low": lift - lift_reach,
            "lift_high": lift + lift_reach,
        }


def half_width(errors: np.ndarray, level: float) -> float:
    """Split conformal prediction. With too few errors to rank, they are taken as normal, and Student's t applies."""
    rank = math.ceil(round((len(errors) + 1) * level, 9))
    if rank <= len(errors):
        return float(np.sort(errors)[rank - 1])
    return float(stdtrit(len(errors), (1 + level) / 2) * np.sqrt(np.mean(errors**2)))
