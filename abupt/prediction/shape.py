"""Triangles made ready for a model: placed, repaired and sampled, once for any number of conditions."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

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
from data_pipelines.symmetry import is_half, mirror_surface
from data_pipelines.triangles import Triangles, bounding_box, length

OPEN = 0.005  # of the area: a larger hole is flagged


class Shape:
    def __init__(self, raw: Triangles, frame: Frame, networks: Sequence[Network], allow_coarse: bool) -> None:
        setups = [network.setup for network in networks]
        self.frame, setup = frame, setups[0]
        box, half = bounding_box(raw.vertices.compress(raw.used, axis=0)), setup.dataset["half_model"]
        self.warnings = check_placement(box, frame, np.array(setup.envelope.bodies), half)
        is_in_place = not self.warnings
        placed = Triangles(frame.points_in(raw.vertices), raw.faces)
        whole, self.kept = placed, np.arange(len(raw.faces))
        if half and is_half(frame.points_in(box)):
            whole, self.kept = mirror_surface(placed)
        self.body = Body(whole, setup.envelope.ground)
        self.air = Air(self.body, frame, networks[0].device)
        drawn = [member.points.at_prediction() for member in setups]
        with ThreadPoolExecutor() as pool:
            quadrature = pool.submit(self._quadrature)
            facets = pool.submit(check_facets, self.body.surface, setup.envelope.faceting)
            self.samples = self.body.sample(max(SAMPLES, *(n.geometry + 6 * n.anchors for n in drawn)))
            self.description = describe(self.samples, self.body.box)
        self.pieces, self.quadrature, self.group = quadrature.result()
        if complaint := facets.result():
            require(allow_coarse, f"{complaint}, or set allow_coarse=true if the facets are the true shape.")
            self.warnings.append("its facets are coarse")
        self.novelty = setup.likeness.novelty(self.description)
        self.like_training = is_in_place and self.novelty <= 1
        if self.novelty > 1:
            self.warnings.append("its shape is unlike the training bodies")
        gap = np.einsum("ni->i", self.body.surface.area_vectors) * [1, 1, self.body.ground is None]  # a floor closes it
        if length(gap) > OPEN * self.body.surface.areas.sum():
            self.warnings.append(f"its surface has a hole of at least {length(gap):.3g} m²")

    def _quadrature(self) -> tuple[Table, Table, np.ndarray]:
        pieces = split_faces(self.body)
        return pieces, *merge(pieces)
