"""An array of a file to a field of a `Case`: SI units, our axes, gauge pressure, shear on the body."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from data_pipelines.case import Freestream, Table
from data_pipelines.errors import require
from data_pipelines.frame import Frame
from data_pipelines.meshes import is_finite
from data_pipelines.spec import FieldSpec

COMPONENTS = {"surface_pressure": 1, "wall_shear": 3, "volume_pressure": 1, "velocity": 3}


@dataclass(frozen=True)
class Convention:
    """What turns one case's numbers into ours."""

    frame: Frame
    freestream: Freestream

    def points(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(points, np.float64) if self.frame == Frame() else self.frame.points_in(np.asarray(points))

    def field(self, name: str, spec: FieldSpec, values: np.ndarray, path: Path) -> np.ndarray:
        width = values[0].size
        require(
            width == COMPONENTS.get(name, width),
            f"'{spec.array}' in {path} has {width} components, but {name} has {COMPONENTS.get(name)}. "
            "Name another array, or list one for each component.",
        )
        stream = self.freestream
        scale = -1.0 if spec.on_fluid else 1.0
        if spec.kinematic:
            scale *= stream.density
        if spec.coefficient:
            scale *= stream.speed if name == "velocity" else stream.dynamic_pressure
        if scale != 1 or spec.absolute:
            values = values * np.float64(scale) - (stream.pressure if spec.absolute else 0)
        if width == 3 and self.frame != Frame():
            values = self.frame.vectors_in(values)
        return values.astype(np.float32, copy=False)


def finite(array: np.ndarray, name: str, path: Path) -> np.ndarray:
    values = np.asarray(array)
    require(values.dtype.kind in "fiu", f"'{name}' in {path} does not hold numbers. Name another array.")
    if not is_finite(values):
        bad = np.count_nonzero(~np.isfinite(values))
        require(False, f"{path} has {bad} values of '{name}' that are not finite. Rerun the case, or remove it.")
    return values


def join(components: list[np.ndarray]) -> np.ndarray:
    return components[0] if len(components) == 1 else np.column_stack(components)


def corner_means(values: np.ndarray, offsets: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """From values on points to their mean over each cell."""
    sums = np.add.reduceat(values.take(corners, axis=0), offsets[:-1], dtype=np.float64)
    return (sums.T / np.diff(offsets)).T


def shuffled(table: Table, order: np.ndarray) -> Table:
    return {name: column.astype(np.float32, copy=False).take(order, axis=0) for name, column in table.items()}
