"""Where parallel rays cross triangles. Seen along the rays this is a flat problem, which needs no tree."""

from collections.abc import Iterator

import numpy as np

from data_pipelines.triangles import ranges

CHUNK = 16_384  # faces at a time, whose columns then stay in the processor's cache
FINENESS = 16  # cells along a row of the grid, for each ray in it


def crossings(vertices: np.ndarray, faces: np.ndarray, rays: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Batches of a ray, a face that it crosses, and the depth there.

    `vertices` is (3, v): two coordinates across the rays, and the depth. `rays` is (2, n), within their bounds.
    """
    low, span = vertices[:2].min(axis=1, keepdims=True), np.ptp(vertices[:2], axis=1, keepdims=True)
    if not (span.all() and rays.size):
        return
    rows = int(np.sqrt(rays.shape[1] * span[1, 0] / span[0, 0]).clip(1, rays.shape[1]))
    columns = FINENESS * rays.shape[1] // rows
    scale = np.array([[columns], [rows]]) * (1 - 1e-9) / span  # to the grid's units
    (u, v), (ray_u, ray_v) = (vertices[:2] - low) * scale, (rays - low) * scale
    cell = ray_v.astype(np.int64) * columns + ray_u.astype(np.int64)
    order = np.argsort(cell)
    before = np.concatenate([[0], np.bincount(cell, minlength=rows * columns).cumsum()])  # rays in earlier cells
    ray_u, ray_v = ray_u[order], ray_v[order]

    for start in range(0, len(faces), CHUNK):
        corners = np.ascontiguousarray(faces[start : start + CHUNK].T)
        us, vs = u.take(corners), v.take(corners)
        face, row, left, right = _stretches(us, vs)
        first = before.take(row * columns + left.astype(np.int64))
        stretch, ray = ranges(first, before.take(row * columns + right.astype(np.int64) + 1))
        face = face.take(stretch)
        du, dv = us.take(face, axis=1) - ray_u.take(ray), vs.take(face, axis=1) - ray_v.take(ray)
        weights = np.array([du[i - 2] * dv[i - 1] - du[i - 1] * dv[i - 2] for i in range(3)])
        inside = np.flatnonzero((weights.min(axis=0) > 0) | (weights.max(axis=0) < 0))
        face, weights = face.take(inside), weights.take(inside, axis=1)
        depth = (weights * vertices[2].take(corners.take(face, axis=1))).sum(axis=0) / weights.sum(axis=0)
        yield order.take(ray.take(inside)), start + face, depth


def _stretches(us: np.ndarray, vs: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each row of the grid that a face touches: the face, the row, and the columns that it may cover."""
    face, row = ranges(vs.min(axis=0).astype(np.int64), vs.max(axis=0).astype(np.int64) + 1)
    left, right = us.min(axis=0).take(face), us.max(axis=0).take(face)
    # A long, slanting face covers little of its bounding box. It lies in a band along its tallest side.
    wide = np.flatnonzero(right - left > 4 * FINENESS)
    us, vs = us.take(face[wide], axis=1), vs.take(face[wide], axis=1)
    slope = np.diff(np.take_along_axis(us, np.array([vs.argmin(axis=0), vs.argmax(axis=0)]), axis=0), axis=0)[0]
    slope /= np.maximum(np.ptp(vs, axis=0), 1e-3)
    at_row = us + slope * (row[wide] - vs)
    left[wide] = (at_row.min(axis=0) + np.minimum(slope, 0)).clip(left[wide], right[wide])
    right[wide] = (at_row.max(axis=0) + np.maximum(slope, 0)).clip(left[wide], right[wide])
    return face, row, left, right
