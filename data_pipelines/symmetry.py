"""From half a body to the whole, across the plane y = 0."""

import numpy as np

from data_pipelines.case import Table
from data_pipelines.triangles import Triangles, bounding_box

FLIP = np.array([1, -1, 1], np.float32)


def on_plane(vertices: np.ndarray) -> np.ndarray:
    """Which vertices lie in the plane, up to a mesher's tolerance."""
    return np.abs(vertices[:, 1]) <= 1e-5 * np.ptp(bounding_box(vertices), axis=0).max()


def is_half(vertices: np.ndarray) -> bool:
    """Whether a body lies on one side, bar the overlap that designs are given for meshing."""
    low, high = bounding_box(vertices)[:, 1]
    return bool(min(-low, high) < 0.05 * (high - low))


def mirror_surface(half: Triangles) -> tuple[Triangles, np.ndarray]:
    """Both halves, and the face of `half` behind each face of the first. A lid in the plane is dropped."""
    seam = on_plane(half.vertices)
    vertices = half.vertices * np.where(seam[:, None], [1, 0, 1], 1)
    kept = np.flatnonzero(~seam[half.faces].all(axis=1))
    faces = np.concatenate([half.faces[kept], half.faces[kept, ::-1] + len(vertices)])
    return Triangles(np.concatenate([vertices, vertices * FLIP + 0.0]), faces), kept  # adding zero clears -0


def mirror_table(half: Table) -> Table:
    """The rows of `half`, followed by their mirror images."""
    return {
        name: np.concatenate([column, column * FLIP if column.shape[1:] == (3,) else column])
        for name, column in half.items()
    }
