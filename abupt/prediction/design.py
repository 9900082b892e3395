"""A geometry made ready for a model: read, placed, repaired and sampled, once for any number of conditions."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
import pyvista as pv

from abupt.network import Network
from abupt.prediction.air import Air
from abupt.prediction.facets import check_facets
from abupt.prediction.placement import check_placement
from abupt.prediction.quadrature import merge, split_faces
from abupt.trust.likeness import SAMPLES, describe
from data_pipelines.body import Body
from data_pipelines.case import Table
from data_pipelines.errors import require
from data_pipelines.frame import Frame
from data_pipelines.meshes import triangles_of
from data_pipelines.symmetry import is_half, mirror_surface
from data_pipelines.triangles import Triangles, bounding_box, length, sum_by

OPEN = 0.005  # of the area: a larger hole is flagged


class Design:
    def __init__(self, mesh: pv.PolyData, frame: Frame, networks: Sequence[Network], allow_coarse: bool) -> None:
        setups = [network.setup for network in networks]
        self.mesh, self.frame, setup = mesh, frame, setups[0]
        raw, half = triangles_of(mesh), setup.dataset["half_model"]
        box = bounding_box(raw.vertices[raw.used])
        self.warnings = check_placement(box, frame, np.array(setup.envelope.bodies), half)
        is_in_place = not self.warnings
        placed = Triangles(frame.points_in(raw.vertices), raw.faces)
        whole = mirror_surface(placed)[0] if half and is_half(frame.points_in(box)) else placed
        self.body = Body(whole, setup.envelope.ground)
        self.air = Air(self.body, frame, networks[0].device)
        drawn = [member.points.at_prediction() for member in setups]
        with ThreadPoolExecutor() as pool:
            samples = pool.submit(self.body.sample, max(SAMPLES, *(n.geometry + 6 * n.anchors for n in drawn)))
            facets = pool.submit(check_facets, self.body.surface, setup.envelope.faceting)
            self.pieces = split_faces(self.body)
            self.quadrature, self.group = merge(self.pieces)
        if complaint := facets.result():
            require(allow_coarse, f"{complaint}, or set allow_coarse=true if the facets are the true shape.")
            self.warnings.append("its facets are coarse")
        self.samples = samples.result()
        self.description = describe(self.samples, self.body.box)
        self.novelty = setup.likeness.novelty(self.description)
        self.like_training = is_in_place and self.novelty <= 1
        if self.novelty > 1:
            self.warnings.append("its shape is unlike the training bodies")
        gap = self.body.surface.area_vectors.sum(axis=0) * [1, 1, self.body.ground is None]  # a floor closes it below
        if length(gap) > OPEN * self.body.surface.areas.sum():
            self.warnings.append(f"its surface has a hole of at least {length(gap):.3g} m²")

    def on_cells(self, fields: Table) -> Table:
        """Fields at the pieces, as means over the given mesh's own cells. Where no air reaches they are zero."""
        cell, face, area = self._triangles
        faces, cells = self.body.surface.areas, self.mesh.n_cells
        share = self.pieces["area"] / faces[self.pieces["face"]]
        weight = area / np.bincount(cell, area, cells)[cell]
        means = {}
        for name, values in (fields | {"wetted": np.ones(len(share))}).items():
            on_faces = sum_by(self.pieces["face"], share[:, None] * values.reshape(len(share), -1), len(faces))
            on_cells = sum_by(cell, weight[:, None] * on_faces[face], cells)
            means[name] = on_cells.reshape(cells, *values.shape[1:]).astype(np.float32)
        return means

    @cached_property
    def _triangles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each triangle of the given mesh: its cell there, its face in the repaired body, and its area."""
        numbered = self.mesh.copy(deep=False)
        numbered.cell_data["cell"] = np.arange(numbered.n_cells)
        cut = numbered.triangulate(pass_verts=False, pass_lines=False)
        triangles = triangles_of(cut)
        face = self.body.nearest(self.frame.points_in(triangles.centres))[0]
        return np.asarray(cut.cell_data["cell"]), face, triangles.areas + 1e-30
