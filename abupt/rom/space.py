"""The parameters of a model: their names, trained ranges and periods."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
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

    @cached_property
    def varied(self) -> np.ndarray:
        return self.high > self.low

    @cached_property
    def circular(self) -> np.ndarray:
        """Which columns of `unit` wrap from 1 to 0."""
        return self.periods[self.varied] > 0

    @cached_property
    def wraps(self) -> bool:
        return bool(self.circular.any())

    @cached_property
    def spans(self) -> np.ndarray:
        return np.where(self.periods > 0, self.periods, self.high - self.low)[self.varied]

    def unit(self, values: np.ndarray) -> np.ndarray:
        """The parameters that vary, scaled to 0..1."""
        scaled = (values - self.low).compress(self.varied, axis=1) / self.spans
        return np.where(self.circular, scaled % 1, scaled) if self.wraps else scaled

    def physical(self, unit: np.ndarray) -> np.ndarray:
        values = np.tile(self.low, (len(unit), 1))
        values[:, self.varied] += unit * self.spans
        return values

    def embed(self, unit: np.ndarray) -> np.ndarray:
        """Coordinates in which distance respects the periods: a periodic parameter lies on a circle of diameter 1."""
        if not self.wraps:
            return unit
        turns = 2 * np.pi * unit[:, self.circular]
        return np.hstack([unit[:, ~self.circular], (1 + np.cos(turns)) / 2, (1 + np.sin(turns)) / 2])

    def values(self, conditions: Mapping[str, Any], extrapolate: bool) -> np.ndarray:
        """Checked conditions as (parameters,), or as (queries, parameters) if any is a list."""
        given = self._constants | by_name(conditions, self.names)
        try:
            columns = [given[name] for name in self.names]
            values = np.array(np.broadcast_arrays(*columns) if len(columns) > 1 else columns, float).T
        except KeyError as missing:
            name, index = missing.args[0], self.names.index(missing.args[0])
            raise InputError(f"{name} is needed. Give a value from {self._range(index)}.") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"Conditions must be numbers, or lists of numbers of one length ({error}).") from None
        require(values.ndim <= 2 and values.size, "Give each condition as a number, or as a flat list of numbers.")
        inside = self.inside(values)
        if np.count_nonzero(inside) < inside.size:
            require(np.isfinite(values).all(), "A condition is not a finite number. Give its value.")
            where = tuple(np.argwhere(~inside)[0])
            require(
                extrapolate,
                f"{self.names[where[-1]]}={values[where]:.10g} is outside the trained range, {self._range(where[-1])}. "
                "Simulate a case there, or set extrapolate=True to predict regardless.",
            )
        return values

    def inside(self, values: np.ndarray) -> np.ndarray:
        low, high = self._limits
        return (low <= values) & (values <= high)

    @cached_property
    def _limits(self) -> tuple[np.ndarray, np.ndarray]:
        rounding = 1e-7 * np.maximum(abs(self.low), abs(self.high))  # ends that were stored in single precision
        slack = np.where(self.periods > 0, 1e300, rounding)
        return self.low - slack, self.high + slack

    @cached_property
    def _constants(self) -> dict[str, float]:
        return {name: low for name, low, high in zip(self.names, self.low, self.high, strict=True) if low == high}

    def _range(self, index: int) -> str:
        return f"{self.low[index]:.10g} to {self.high[index]:.10g}"


def by_name[T](given: Mapping[str, T], names: Iterable[str]) -> dict[str, T]:
    """`given` with its keys spelt as in `names`, whatever their letter case."""
    spelling = {name.casefold(): name for name in names}
    try:
        return {spelling[key.casefold()]: value for key, value in given.items()}
    except KeyError as unknown:
        raise InputError(f"There is no parameter {unknown}. They are: {', '.join(spelling.values())}.") from None


def _period(name: str, values: np.ndarray) -> float:
    """360 for an angle whose last value is about as near to its first, round the circle, as to its neighbour."""
    span = np.ptp(values)
    if not (ANGLE.search(name) and 180 < span <= 360):
        return 0
    return 360 if 360 - span <= min(1.5 * np.diff(np.unique(values)).max(), 120) else 0
