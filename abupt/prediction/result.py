"""What a surrogate says of one design in one condition."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyvista as pv
from numpy.typing import ArrayLike

from abupt.prediction.design import Design
from abupt.prediction.ensemble import MeanFlow
from abupt.prediction.loads import Forces
from data_pipelines.case import Table
from data_pipelines.errors import require
lazy from abupt.prediction.sensitivity import Sensitivity, sensitivity


@dataclass
class Result:
    """Positions and the directions of vectors are in the geometry file's own frame; values are in SI units."""

    design: Design
    conditions: dict[str, float]
    forces: Forces
    warnings: list[str]  # where the design or the conditions go beyond the training cases
    flow: MeanFlow
    integrand: Table  # the fields at the design's quadrature points

    @property
    def like_training(self) -> bool:
        """Whether the shape and size are like those that the model, and so its intervals, were made with."""
        return self.design.like_training

    @cached_property
    def surface(self) -> pv.PolyData:
        """The given mesh with the fields, their spread, `cp`, `cf` and the `wetted` share as cell data."""
        design = self.design
        fields = self.integrand if design.quadrature is design.pieces else self.flow.fields("surface", design.pieces)
        spread = self.flow.spread(design.quadrature, self.integrand)
        at_pieces = fields | {name: at[design.group] for name, at in spread.items()}
        cells = design.frame.fields_out(design.on_cells(at_pieces))
        for field, coefficient in (("surface_pressure", "cp"), ("wall_shear", "cf")):
            if field in cells:
                cells[coefficient] = cells[field] / self.flow.freestream.dynamic_pressure
        surface = design.mesh.copy()
        for name, values in cells.items():
            surface.cell_data[name] = values
        return surface

    def sensitivity(self, quantity: str, smoothing: float | None = None) -> Sensitivity:
        """The derivatives of "drag", "lift" or "lift_to_drag", smoothed over a length in metres."""
        return sensitivity(quantity, self.design, self.flow, self.conditions, self.forces, smoothing)

    def volume(self, points: ArrayLike) -> Table:
        """The volume's fields at any (n, 3) points, and whether each is `in_air`.

        Inside the body or below the floor the velocity is zero, and other fields are those at the wall.
        """
        require("volume" in self.flow.networks[0].setup.branches, "This model was trained on surfaces alone.")
        points = np.asarray(points)
        require(points.shape[1:] == (3,) and points.dtype.kind in "fiu", f"Give (n, 3) numbers, not {points.shape}.")
        return self.design.air.fields(self.flow, points)
