"""A design's shape: where the air touches it, even samples of it, and how far away it is."""

__lazy_modules__ = ["data_pipelines.compiling", "data_pipelines.rays", "data_pipelines.repair", "data_pipelines.tree"]

from functools import cached_property, partial

import igl
import numpy as np

from data_pipelines.case import Table
from data_pipelines.compiling import in_threads
from data_pipelines.errors import require
from data_pipelines.rays import crossings
from data_pipelines.repair import repair
from data_pipelines.tree import Tree
from data_pipelines.triangles import Triangles, bounding_box, length, unit

# Multiples of the first two, powers of the plastic ratio, fill a square evenly. The third decides which hits are kept.
LATTICE = np.array([0.7548776662466927, 0.5698402909980532, 0.6180339887498949])


class Wall:
    """Distance and direction from an outward-wound surface to any points."""

    def __init__(self, surface: Triangles) -> None:
        self.surface, self.box = surface, bounding_box(surface.vertices)
        self.size = float(length(np.ptp(self.box, axis=0)))

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.surface)

    @cached_property
    def _ray_tree(self) -> igl.AABB:
        tree = igl.AABB()
        tree.init(self.surface.vertices, self.surface.faces)
        return tree

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The face nearest to each point, and the nearest spot on it."""
        face, offset = self.tree.nearest(points)
        return face, points + offset

    def corners_about(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The vertices of the face nearest to each point, and the weights that give the nearest spot from them."""
        face, foot = self.nearest(points)
        corners = self.surface.faces[face]
        return corners, igl.barycentric_coordinates(foot, *self.surface.vertices.take(corners.T, axis=0))

    def first_hit(self, origins: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The face that each ray meets first, or -1, and how far away it is."""
        rays = origins, np.broadcast_to(directions, origins.shape).copy()
        return self._ray_tree.intersect_ray_first(self.surface.vertices, self.surface.faces, *rays)[:2]

    def locate(self, points: np.ndarray) -> Table:
        face, offset = self.tree.nearest(points)
        # On the wall the offset is rounding noise, and the normal takes over.
        direction = unit(1e-6 * self.size * self.surface.normals.take(face, axis=0) - offset)
        return {"position": points, "direction": direction, "distance": length(offset)}


class Body(Wall):
    """A geometry file's triangles, repaired, and standing on a floor at height `ground` if there is one."""

    def __init__(self, raw: Triangles, ground: float | None = None) -> None:
        surface, patch, self.face_of = repair(raw)
        super().__init__(surface)
        area = surface.areas.sum()
        require(area > 1e-3 * self.size**2, "The geometry is mostly empty space. Remove its stray faces.")
        self.ground = ground
        self.has_parts = bool(patch.any())
        _ = surface.normals, self.has_parts and self.tree  # now, or several threads would each make them

    def in_air(self, points: np.ndarray) -> np.ndarray:
        """Which points lie neither inside the body nor below the floor."""
        boxed = np.flatnonzero(((self.box[0] <= points) & (points <= self.box[1])).all(axis=1))
        in_air = self.above_ground(points)
        in_air[boxed] &= self.tree.winding_number(points[boxed]) < 0.75  # by an open rim it reaches a half
        return in_air

    def wetted(self, position: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """Which points of the surface the air reaches. One part can bury the faces of another."""
        outside = position + 1e-5 * self.size * normal
        return self.in_air(outside) if self.has_parts else self.above_ground(outside)

    def sample(self, count: int, rays: float = 0) -> Table:
        """`count` points of the wetted surface, ordered so that any run of them covers it evenly by area.

        They are where fixed rays along the three axes meet it, so they depend on the shape and not on its faces, and
        a short sample is the start of a longer one. `phase` is an even draw from 0 to 1 that stays with its ray.
        """
        area = self.surface.areas.sum()
        hits = zip(*in_threads(partial(self._pierce, (rays or 1.1 * count + 64) / area), range(3)), strict=True)
        time, position, normal = (np.concatenate(column) for column in hits)
        order = np.argsort(time, kind="stable")
        order = order[self.wetted(position, normal)[order]]
        require(
            len(order) > len(time) / 20,
            "Air hardly reaches the geometry: it lies below the ground. Check its position.",
        )
        if len(order) < count:  # some of the surface is dry
            return self.sample(count, 1.1 * len(time) * count / len(order) + rays)
        order = order[:count]
        phase = _fraction(time[order] * 2**0.5)
        return {"position": position.take(order, 0), "normal": normal.take(order, 0), "phase": phase}

    def _pierce(self, density: float, axis: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where `density` rays a square metre, along one axis, cross the surface: each one's number, spot and normal.

        Rays meet a face in proportion to a component of its normal. Keeping that same share of the hits squares it,
        and the three squares add up to one on every face.
        """
        (low, high), axes = self.box, (np.arange(3) + axis + 1) % 3
        side = (high - low).max()
        time = np.arange(1, density * side**2)
        for step, across in zip(LATTICE, axes[:2], strict=False):
            time = time[side * _fraction(time * step) < high[across] - low[across]]
        origins = low[axes[:2], None] + side * _fraction(LATTICE[:2, None] * time)
        ray, face, depth = crossings(self.surface.vertices.T[axes], self.surface.faces, origins)
        kept = np.flatnonzero(_fraction(time[ray] * LATTICE[2]) < np.abs(self.surface.normals[:, axis][face]))
        kept = kept[np.argsort(depth[kept])]  # so that the order owes nothing to that of the faces
        position = np.vstack([origins.take(ray[kept], axis=1), depth[kept]])[np.argsort(axes)].T
        return time[ray[kept]], position, self.surface.normals.take(face[kept], axis=0)

    def above_ground(self, points: np.ndarray) -> np.ndarray:
        return points[:, 2] >= (-np.inf if self.ground is None else self.ground)


def _fraction(values: np.ndarray) -> np.ndarray:
    return values - np.floor(values)  # several times quicker than % 1
