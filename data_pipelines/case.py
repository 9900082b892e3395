"""One simulation, in the one convention that all later code relies on.

SI units; x downstream and z up; gauge pressure; normals out of the body; shear acting on the body.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

Table = dict[str, np.ndarray]  # columns of equal length, by name


class Freestream(NamedTuple):
    speed: float
    density: float
    pressure: float  # absolute; the fields are relative to it
    alpha: float  # degrees

    @property
    def dynamic_pressure(self) -> float:
        return self.density * self.speed**2 / 2


@dataclass
class Facts:
    """What is known of a case without reading its points."""

    name: str  # its folder below the source, such as "estate/run_00001"
    parameters: dict[str, float]
    freestream: Freestream
    reference_area: float
    ground: float | None  # the height of the floor
    body: list[list[float]]  # the lowest and the highest corner of the design
    domain: list[list[float]]  # likewise, of the whole flow
    moments: dict[str, dict[str, list[list[float]]]]  # by branch and field: each component's mean and variance
    forces: dict[str, float]  # drag and lift, integrated from the surface
    solver_forces: dict[str, float]
    fingerprint: str = ""  # of the source files, the parameters and the settings
    shape: str = ""  # a digest of the design, equal where cases share one
    ranges: dict[str, list[float]] = field(default_factory=dict)  # each field's least and greatest component

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        facts = cls(**content)
        facts.freestream = Freestream(*facts.freestream)
        return facts

    @property
    def family(self) -> str:
        return self.name.rpartition("/")[0]


@dataclass
class Case:
    """Facts and tables. Any run of rows in the first three tables is a fair sample of the whole.

    surface: position, normal, area and the fields of every cell of the CFD surface.
    volume: position, distance to the wall, direction away from it, and the fields.
    geometry: position, normal and phase of points spread evenly over the wetted part of the design.
    design_vertices, design_faces: the geometry file, as clean triangles.
    wall_vertices, wall_faces: the CFD surface as triangles, each with its `cell`, a row of `surface`.
    """

    facts: Facts
    tables: dict[str, Table]
