"""The parameters of a model: their names, trained ranges and periods."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from data_pipelines.errors import InputError, require

ANGLE = re.compile("angle|yaw|dir|azimuth|heading|bearing|wind|theta|phi|psi|alpha|beta|aoa|deg", re.IGNORECASE)


@dataclass(frozen=True)
class Space:
    names: list[str]
    low: np.ndarray
    high: np.ndarray
    periods: np.ndarray  # 0 where a parameter is not periodic

    @classmethod
    def around(cls, names: list[str], values: np.ndarray, periods: Mapping[str, float]) -> Self:
        """The space of `values` (cases, parameters). An angle in degrees that goes round the circle is periodic."""
        given = by_name(periods, names)
        for name, period in given.items():
            require(0 <= period < np.inf, f"periods.{name} is {period}. Give a positive period, or 0 for none.")
        found = [given.get(name, _period(name, column)) for name, column in zip(names, values.T, strict=True)]
        return cls(names, values.min(0), values.max(0), np.array(found, float))

    @property
    def varied(self) -> np.ndarray:
        return self.high > self.low

    @property
    def circular(self) -> np.ndarray:
        """Which columns of `unit` wrap from 1 to 0."""
        return self.periods[self.varied] > 0

    @property
    def spans(self) -> np.ndarray:
        return np.where(self.periods > 0, self.periods, self.high - self.low)[self.varied]

    def unit(self, values: np.ndarray) -> np.ndarray:
        """The parameters that vary, scaled to 0..1."""
        scaled = (values - self.low)[:, self.varied] / self.spans
        return np.where(self.circular, scaled % 1, scaled)

    def physical(self, unit: np.ndarray) -> np.ndarray:
        values = np.tile(self.low, (len(unit), 1))
        values[:, self.varied] += unit * self.spans
        return values

    def embed(self, unit: np.ndarray) -> np.ndarray:
        """Coordinates in which distance respects the periods: a periodic parameter lies on a circle of diameter 1."""
        turns = 2 * np.pi * unit[:, self.circular]
        return np.hstack([unit[:, ~self.circular], (1 + np.cos(turns)) / 2, (1 + np.sin(turns)) / 2])

    def values(self, conditions: Mapping[str, Any], extrapolate: bool) -> np.ndarray:
        """Checked conditions as (parameters,), or as (queries, parameters) if any is a list."""
        given = by_name(conditions, self.names)
        for name, low, high in zip(self.names, self.low, self.high, strict=True):
            require(name in given or low == high, f"{name} is needed. Give a value from {low:g} to {high:g}.")
        try:
            columns = [np.asarray(given.get(name, low), float) for name, low in zip(self.names, self.low, strict=True)]
            values = np.stack(np.broadcast_arrays(*columns), -1)
        except (TypeError, ValueError) as error:
            raise InputError(f"Conditions must be numbers, or lists of numbers of one length ({error}).") from None
        require(values.ndim <= 2 and values.size, "Give each condition as a number, or as a flat list of numbers.")
        require(np.isfinite(values).all(), "A condition is not a finite number. Give its value.")
        outside = self.outside(values)
        if outside.any() and not extrapolate:
            where = tuple(np.argwhere(outside)[0])
            name, low, high = self.names[where[-1]], self.low[where[-1]], self.high[where[-1]]
            raise InputError(
                f"{name}={values[where]:.10g} is outside the trained range, {low:.10g} to {high:.10g}. "
                "Simulate a case there, or set extrapolate=True to predict regardless."
            )
        return values

    def outside(self, values: np.ndarray) -> np.ndarray:
        slack = 1e-6 * (self.high - self.low)  # for ends that were rounded to single precision
        return ((values < self.low - slack) | (values > self.high + slack)) & (self.periods == 0)


def by_name[T](given: Mapping[str, T], names: Iterable[str]) -> dict[str, T]:
    """`given` with its keys spelt as in `names`, whatever their letter case."""
    spelling = {name.casefold(): name for name in names}
    for key in given:
        require(key.casefold() in spelling, f"There is no parameter {key}. They are: {', '.join(spelling.values())}.")
    return {spelling[key.casefold()]: value for key, value in given.items()}


def _period(name: str, values: np.ndarray) -> float:
    """360 for an angle whose last value is about as near to its first, round the circle, as to its neighbour."""
    span = np.ptp(values)
    if not (ANGLE.search(name) and 180 < span <= 360):
        return 0
    return 360 if 360 - span <= min(1.5 * np.diff(np.unique(values)).max(), 120) else 0
