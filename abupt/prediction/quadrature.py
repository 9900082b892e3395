"""The points at which surface fields are integrated. Their number follows the shape, not the file's faces."""

import numpy as np

from data_pipelines.body import Body
from data_pipelines.case import Table
from data_pipelines.passes import side_lengths
from data_pipelines.sorting import number_rows
from data_pipelines.triangles import length, ranges, sum_by, unit

GOLDEN = (5**0.5 - 1) / 2
PIECES = 8000  # no piece has more than this share of the area,
DIVISIONS = 64  # nor more than this share of the body's diagonal in length
MERGE_ABOVE = 40_000  # pieces; beyond, those that lie together and face alike share a point
MERGE_ANGLE = 0.06  # radians


def split_faces(body: Body) -> Table:
    """Position, normal and area of the wetted pieces of all faces, with each one's `face`."""
    surface = body.surface
    sides = side_lengths(surface.vertices, surface.faces)
    longest = np.maximum(np.maximum(sides[:, 0], sides[:, 1]), sides[:, 2])
    needed = np.maximum(surface.areas * PIECES / surface.areas.sum(), longest * DIVISIONS / body.size)
    pieces = {"position": surface.centres, "normal": surface.normals, "area": surface.areas}
    pieces["face"] = np.arange(len(needed))
    if len(split := np.flatnonzero(needed > 1)):
        counts = np.ceil(needed).astype(np.int64)
        pieces["area"] = pieces["area"] / counts
        pieces = {name: column.repeat(counts, axis=0) for name, column in pieces.items()}
        sharpest_first = (np.arange(3) + sides[split][:, [1, 2, 0]].argmin(axis=1)[:, None]) % 3
        corners = surface.vertices[np.take_along_axis(surface.faces[split], sharpest_first, axis=1)]
        pieces["position"][counts[pieces["face"]] > 1] = _spread_over(corners, counts[split])
    wet = body.wetted(pieces["position"], pieces["normal"])
    return pieces if wet.all() else {name: column.compress(wet, axis=0) for name, column in pieces.items()}


def _spread_over(corners: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`counts` points in each triangle: one in each band of equal area, counted from the first corner."""
    face, index = ranges(np.zeros_like(counts), counts)
    along, across = np.sqrt((index + 0.5) / counts[face]), (0.5 + index * GOLDEN) % 1
    weights = np.stack([1 - along, along * across, along * (1 - across)], axis=1)
    weights += 1 / 3 - (sum_by(face, weights) / counts[:, None])[face]  # centred, so that a linear field is exact
    return np.vecmat(weights, corners[face])


def merge(pieces: Table) -> tuple[Table, np.ndarray]:
    """Fewer points with the same force, as a group keeps the sum of its area vectors; and each piece's group."""
    area = pieces["area"]
    if len(area) <= MERGE_ABOVE:
        return pieces, np.arange(len(area))
    spacing = np.sqrt(area.sum() / PIECES)
    cell = np.empty((6, len(area)), np.int32)
    for part, values, step in ((cell[:3], pieces["position"], spacing), (cell[3:], pieces["normal"], MERGE_ANGLE)):
        part[:] = np.rint(values / step).T
    group = number_rows(cell - cell.min(axis=1, keepdims=True))[1]
    vectors = sum_by(group, area[:, None] * pieces["normal"])
    position = sum_by(group, area[:, None] * pieces["position"]) / np.bincount(group, area)[:, None]
    return {"position": position, "normal": unit(vectors), "area": length(vectors)}, group
