"""A design's shape: where the air touches it, even samples of it, and how far away it is."""

from functools import cached_property

import igl
import numpy as np
from scipy.spatial import KDTree

from data_pipelines.case import Table
from data_pipelines.errors import require
from data_pipelines.repair import repair
from data_pipelines.triangles import Triangles, bounding_box, length, unit

GOLDEN = (5**0.5 - 1) / 2
PLASTIC = np.array([0.7548776662466927, 0.5698402909980532])  # multiples of this fill the unit square evenly


class Wall:
    """Distance and direction from an outward-wound surface to any points."""

    def __init__(self, surface: Triangles) -> None:
        self.surface = surface
        self.size = float(length(np.ptp(bounding_box(surface.vertices), axis=0)))

    @cached_property
    def _tree(self) -> igl.AABB:
        tree = igl.AABB()
        tree.init(self.surface.vertices, self.surface.faces)
        return tree

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The face nearest to each point, and the nearest spot on it."""
        return self._tree.squared_distance(self.surface.vertices, self.surface.faces, points.astype(np.float64))[1:]

    def locate(self, points: np.ndarray) -> Table:
        face, foot = self.nearest(points)
        offset = points - foot
        # On the wall the offset is rounding noise, and the normal takes over.
        direction = unit(offset + 1e-6 * self.size * self.surface.normals[face])
        return {"position": points, "direction": direction, "distance": length(offset)}


class Body(Wall):
    """A geometry file's triangles, repaired, and standing on a floor at height `ground` if there is one."""

    def __init__(self, raw: Triangles, ground: float | None = None) -> None:
        surface, patch = repair(raw)
        require(len(surface.faces), "The geometry has no face with an area. Export it as a surface mesh.")
        super().__init__(surface)
        self.ground = ground
        self.has_parts = bool(patch.any())

    def in_air(self, points: np.ndarray) -> np.ndarray:
        """Which points lie neither inside the body nor below the floor."""
        winding = igl.fast_winding_number(self.surface.vertices, self.surface.faces, points.astype(np.float64))
        return (winding < 0.75) & self._above_ground(points)  # by an open rim the winding number reaches a half

    def wetted(self, position: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """Which points of the surface the air reaches. One part can bury the faces of another."""
        outside = position + 1e-5 * self.size * normal
        return self.in_air(outside) if self.has_parts else self._above_ground(outside)

    def sample(self, count: int) -> Table:
        """About `count` points of the wetted surface, ordered so that any run of them covers it evenly by area."""
        index = np.arange(count)
        total = np.cumsum(self.surface.areas)
        face = np.searchsorted(total[:-1], (index + 0.5) / count * total[-1])
        weights = (0.5 + index[:, None] * PLASTIC) % 1
        weights = np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights)
        a, b, c = self.surface.vertices.take(self.surface.faces[face].T, axis=0)
        position, normal = a + weights[:, :1] * (b - a) + weights[:, 1:] * (c - a), self.surface.normals[face]
        wet = self.wetted(position, normal)
        require(wet.any(), "No air reaches the geometry: it lies below the ground. Check its position.")
        position, normal = position[wet], normal[wet]
        # A k-d tree lists neighbours together; the normal keeps the two sides of a thin wing apart. Stepping through
        # that list by the golden ratio leaves no gap, wherever one starts or stops.
        neighbourly = KDTree(np.hstack([position, 0.02 * self.size * normal]), leafsize=4).indices
        order = np.empty_like(neighbourly)
        order[np.argsort(index[: len(order)] * GOLDEN % 1)] = neighbourly
        return {"position": position[order], "normal": normal[order]}

    def _above_ground(self, points: np.ndarray) -> np.ndarray:
        return points[:, 2] >= (-np.inf if self.ground is None else self.ground)
