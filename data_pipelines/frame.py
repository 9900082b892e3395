"""From a file's units and axes to ours: metres, x downstream, z up."""

import re
from dataclasses import dataclass, field

import numpy as np

from data_pipelines.case import Table
from data_pipelines.errors import require

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}


@dataclass
class Frame:
    units: str = "m"
    flow: str = "+x"  # the file's axis that points downstream
    up: str = "+z"
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])  # added last: metres, along our axes

    def __post_init__(self) -> None:
        require(self.units in METRES, f"units={self.units} is not known. Choose from: {', '.join(METRES)}.")
        for name, axis in (("flow", self.flow), ("up", self.up)):
            require(re.fullmatch("[+-]?[xyzXYZ]", axis), f"{name}={axis} is not an axis. Write it like +x or -z.")
        require(self.flow[-1].lower() != self.up[-1].lower(), "flow and up name the same axis. Change one.")
        require(len(self.offset) == 3, "offset needs three lengths in metres. Write it like [0,0,0.3].")

    @property
    def rotation(self) -> np.ndarray:
        """Our axes, as rows, in the file's. Both frames are right-handed."""
        flow, up = (np.eye(3)["xyz".index(a[-1].lower())] * (-1 if a[0] == "-" else 1) for a in (self.flow, self.up))
        return np.array([flow, np.cross(up, flow), up])

    def points_in(self, points: np.ndarray) -> np.ndarray:
        return self.vectors_in(points) * METRES[self.units] + self.offset

    def points_out(self, points: np.ndarray) -> np.ndarray:
        return self.vectors_out((points - self.offset) / METRES[self.units])

    def vectors_in(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.rotation.T

    def vectors_out(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.rotation.astype(vectors.dtype)

    def fields_out(self, fields: Table) -> Table:
        return {name: self.vectors_out(at) if at.shape[1:] == (3,) else at for name, at in fields.items()}
