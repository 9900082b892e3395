"""A shape together with the mesh that it was given as, on whose cells the fields are returned."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyvista as pv

from abupt.network import Network
from abupt.prediction.shape import Shape
from data_pipelines.case import Table
from data_pipelines.frame import Frame
from data_pipelines.meshes import triangles_of
from data_pipelines.triangles import sum_by


class Design(Shape):
    def __init__(self, mesh: pv.PolyData, frame: Frame, networks: Sequence[Network], allow_coarse: bool) -> None:
        super().__init__(triangles_of(mesh), frame, networks, allow_coarse)
        self.mesh = mesh

    def on_cells(self, fields: Table) -> Table:
        """Fields at the pieces, as means over the given mesh's own cells. Where no air reaches they are zero."""
        cell, face, area = self._triangles
        faces, cells = self.body.surface.areas, self.mesh.n_cells
        share = self.pieces["area"] / faces[self.pieces["face"]]
        weight = area / np.bincount(cell, area, cells)[cell]
        means = {}
        for name, values in (fields | {"wetted": np.ones(len(share))}).items():
            weighted = share[:, None] * values.reshape(len(share), -1)
            on_faces = sum_by(self.pieces["face"], weighted, len(faces) + 1)  # the last row, for -1, stays zero
            on_cells = sum_by(cell, weight[:, None] * on_faces.take(face, axis=0), cells)
            means[name] = on_cells.reshape(cells, *values.shape[1:]).astype(np.float32)
        return means

    @cached_property
    def _triangles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each triangle of the given mesh: its cell there, its face in the repaired body or -1, and its area."""
        numbered = self.mesh.copy(deep=False)
        numbered.cell_data["cell"] = np.arange(numbered.n_cells)
        cut = numbered.triangulate(pass_verts=False, pass_lines=False)
        face = np.full(cut.n_cells, -1)
        face[self.kept] = self.body.face_of[: len(self.kept)]
        return np.asarray(cut.cell_data["cell"]), face, triangles_of(cut).areas + 1e-30
