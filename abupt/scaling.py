"""Between physical units and the model's: one scale for positions, and standardised fields."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from data_pipelines.case import Facts, Freestream, Table
from data_pipelines.triangles import bounding_box

CONDITION_RANGE = 0.7  # radians of the fastest wave that embeds a condition; with more, a model learns cases by heart


@dataclass
class Scaling:
    box: list[list[float]]  # the corners, in metres, of the box whose longest side becomes `extent`
    extent: float
    body_length: float  # the longest side of the box that holds every body
    fields: dict[str, dict[str, list[list[float]]]]  # by branch and field: each component's mean and deviation
    conditions: dict[str, list[float]]  # the two values of each that become 0 and CONDITION_RANGE

    @classmethod
    def of(cls, cases: Sequence[Facts], box: str, extent: float, conditions: dict[str, list[float]]) -> Self:
        """Statistics in which every one of `cases` counts the same."""
        corners = np.array([getattr(case, box) for case in cases]).reshape(-1, 3)
        body_length = float(np.ptp([case.body for case in cases], axis=(0, 1)).max())
        fields = {
            branch: {name: _statistics(cases, branch, name) for name in names}
            for branch, names in cases[0].moments.items()
        }
        return cls(bounding_box(corners).tolist(), extent, body_length, fields, conditions)

    @property
    def per_metre(self) -> float:
        return self.extent / float(np.ptp(self.box, axis=0).max())

    @property
    def widths(self) -> dict[str, int]:
        return {name: len(components) for fields in self.fields.values() for name, components in fields.items()}

    @property
    def components(self) -> int:
        """The width of the model's output. A branch with fewer components leaves the rest unused."""
        return max(sum(map(len, fields.values())) for fields in self.fields.values())

    def position(self, metres: np.ndarray) -> np.ndarray:
        return (metres - self.box[0]) * self.per_metre

    def condition_values(self, values: Mapping[str, float]) -> list[float]:
        return [
            CONDITION_RANGE * (values[name] - low) / (high - low or 1) for name, (low, high) in self.conditions.items()
        ]

    def columns(self, branch: str) -> Iterator[tuple[str, slice]]:
        """Where each field of a branch lies in the model's output."""
        start = 0
        for name, components in self.fields[branch].items():
            yield name, slice(start, start := start + len(components))

    def standardize(self, branch: str, table: Table, freestream: Freestream) -> np.ndarray:
        values = np.zeros((len(table["position"]), self.components), np.float32)
        for name, columns in self.columns(branch):
            mean, deviation = self.physical(branch, name, freestream)
            values[:, columns] = (table[name].reshape(len(values), -1) - mean) / deviation
        return values

    def restore(self, branch: str, values: np.ndarray, freestream: Freestream) -> Table:
        fields = {}
        for name, columns in self.columns(branch):
            mean, deviation = self.physical(branch, name, freestream)
            field = values[:, columns] * deviation + mean
            fields[name] = field[:, 0] if field.shape[1] == 1 else field
        return fields

    def physical(self, branch: str, name: str, freestream: Freestream) -> np.ndarray:
        """The means and the deviations of a field's components, in its own unit."""
        return (np.transpose(self.fields[branch][name]) * _unit(name, freestream)).astype(np.float32)


def _unit(field: str, freestream: Freestream) -> float:
    """What makes a field non-dimensional, so that cases at different speeds look alike."""
    if field in ("surface_pressure", "wall_shear", "volume_pressure"):
        return freestream.dynamic_pressure
    return freestream.speed if field == "velocity" else 1.0


def _statistics(cases: Sequence[Facts], branch: str, name: str) -> list[list[float]]:
    units = np.array([_unit(name, case.freestream) for case in cases])
    means, variances = np.array([case.moments[branch][name] for case in cases]).T
    means, variances = means / units, variances / units**2
    deviation = np.sqrt(variances.mean(axis=1) + means.var(axis=1))
    deviation = np.maximum(deviation, 1e-6 * deviation.max() or 1)  # a component can be constant, as in planar flow
    return np.stack([means.mean(axis=1), deviation], axis=1).tolist()
