"""Triangulated surfaces, and the cells of polygonal ones."""

__lazy_modules__ = ["data_pipelines.passes"]

from dataclasses import dataclass
from functools import cached_property

import numpy as np

import data_pipelines.passes as passes
from data_pipelines.case import Table
from data_pipelines.errors import require


@dataclass(frozen=True)
class Triangles:
    vertices: np.ndarray  # (v, 3) float64
    faces: np.ndarray  # (f, 3) int64, anticlockwise seen from the air

    def __post_init__(self) -> None:
        """The compiled loops check no bounds."""
        is_whole = all_exist(self.faces, len(self.vertices))
        require(is_whole, "A surface has faces whose corners it does not hold. Export or convert it again.")

    @cached_property
    def area_vectors(self) -> np.ndarray:
        return passes.area_vectors(self.vertices, self.faces)

    @cached_property
    def areas(self) -> np.ndarray:
        return length(self.area_vectors)

    @cached_property
    def normals(self) -> np.ndarray:
        return unit(self.area_vectors)

    @cached_property
    def centres(self) -> np.ndarray:
        return passes.centres(self.vertices, self.faces)

    @property
    def used(self) -> np.ndarray:
        """Which vertices belong to a face with three different corners. A stray one would widen the bounding box."""
        a, b, c = self.faces.T
        whole = self.faces.compress((a != b) & (b != c) & (c != a), axis=0)
        return np.bincount(whole.ravel(), minlength=len(self.vertices)) > 0


def all_exist(corners: np.ndarray, vertices: int) -> bool:
    return bool(corners.min(initial=0) >= 0 and corners.max(initial=-1) < vertices)


def merge(parts: list[Triangles]) -> Triangles:
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    faces = [part.faces + start for part, start in zip(parts, starts, strict=True)]
    return Triangles(np.concatenate([part.vertices for part in parts]), np.concatenate(faces))


def length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors scaled to length one; a zero vector stays zero."""
    return vectors / np.maximum(length(vectors), np.finfo(vectors.dtype).tiny)[..., None]


def bounding_box(points: np.ndarray) -> np.ndarray:
    """The lowest and the highest corner, (2, 3)."""
    return np.array([[axis.min(), axis.max()] for axis in points.T]).T  # far quicker than reducing over rows


def sum_by(groups: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    """Add up the rows of `values`, (n, k), that share a group."""
    return passes.sum_by(groups, np.ascontiguousarray(values, np.float64), max(count, groups.max(initial=-1) + 1))


def ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number in each range, after the index of its range."""
    counts = stops - starts
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) + (stops - counts.cumsum()).take(index)


def fan(offsets: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut VTK's polygons into triangles about their first corner. Also return the polygon of each triangle."""
    starts = offsets[:-1] + 1
    polygon, second = ranges(starts, np.maximum(offsets[1:] - 1, starts))
    first = offsets[polygon]
    return np.stack([corners[first], corners[second], corners[second + 1]], axis=1).astype(np.int64), polygon


def polygon_cells(pieces: Triangles, polygon: np.ndarray, count: int) -> Table:
    """Centre, normal and area of each polygon.

    The area is the length of the summed area vector, as solvers take it. Adding up the triangles' areas would
    overstate a warped polygon.
    """
    vectors = sum_by(polygon, pieces.area_vectors, count)
    normal = unit(vectors)
    area = length(vectors)
    share = np.vecdot(pieces.area_vectors, normal[polygon]) / np.where(area > 0, area, 1)[polygon]
    return {"position": sum_by(polygon, share[:, None] * pieces.centres, count), "normal": normal, "area": area}
