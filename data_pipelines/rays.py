"""Where parallel rays cross triangles. Seen along the rays this is a flat problem, which needs no tree."""

import numpy as np

from data_pipelines.compiling import compiled
from data_pipelines.sorting import count_below, sort_order

FINENESS = 16  # cells along a row of the grid, for each ray in it
MOST_CELLS = 2**26


def crossings(vertices: np.ndarray, faces: np.ndarray, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each crossing: the ray, the face, and the depth there.

    `vertices` is (3, v): two coordinates across the rays, and the depth. `rays` is (2, n), within their bounds.
    """
    low, span = vertices[:2].min(axis=1, keepdims=True), np.ptp(vertices[:2], axis=1, keepdims=True)
    if not (span.all() and rays.size):
        return np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
    rows = int(np.sqrt(rays.shape[1] * span[1, 0] / span[0, 0]).clip(1, rays.shape[1]))
    columns = max(1, min(FINENESS * rays.shape[1], MOST_CELLS) // rows)
    scale = np.array([[columns], [rows]]) * (1 - 1e-9) / span  # to the grid's units
    (u, v), (ray_u, ray_v) = (vertices[:2] - low) * scale, (rays - low) * scale
    cell = ray_v.astype(np.int32) * columns + ray_u.astype(np.int32)
    order, before = sort_order(cell[None]), count_below(cell, rows * columns - 1)
    ray, face, depth = _cross((u, v, vertices[2].copy()), faces, (ray_u[order], ray_v[order]), before, columns)
    return order[ray], face, depth


@compiled
def _cross(vertices: tuple, faces: np.ndarray, rays: tuple, before: np.ndarray, columns: int) -> tuple:
    """`rays` are in the order of their cells, and `before` counts those in earlier ones."""
    (u, v, depth), (ray_u, ray_v) = vertices, rays
    found_rays, found_faces, depths = [], [], []
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        us, vs = (u[a], u[b], u[c]), (v[a], v[b], v[c])
        for row in range(int(min(vs)), int(max(vs)) + 1):
            left, right = _stretch(us, vs, row)
            for ray in range(before[row * columns + int(left)], before[row * columns + int(right) + 1]):
                ua, ub, uc = us[0] - ray_u[ray], us[1] - ray_u[ray], us[2] - ray_u[ray]
                va, vb, vc = vs[0] - ray_v[ray], vs[1] - ray_v[ray], vs[2] - ray_v[ray]
                wa, wb, wc = ub * vc - uc * vb, uc * va - ua * vc, ua * vb - ub * va
                if min(wa, wb, wc) > 0 or max(wa, wb, wc) < 0:
                    found_rays.append(ray)
                    found_faces.append(face)
                    depths.append((wa * depth[a] + wb * depth[b] + wc * depth[c]) / (wa + wb + wc))
    return np.array(found_rays), np.array(found_faces), np.array(depths)


@compiled
def _stretch(us: tuple, vs: tuple, row: int) -> tuple[float, float]:
    """The columns that a face may cover in a row of the grid."""
    left, right = min(us), max(us)
    if right - left < 4 * FINENESS:
        return left, right
    # A long, slanting face covers little of its bounding box. It lies in a band along its tallest side.
    rise, run = vs[0] - vs[2], us[0] - us[2]
    for corner in range(2):
        if abs(vs[corner + 1] - vs[corner]) > abs(rise):
            rise, run = vs[corner + 1] - vs[corner], us[corner + 1] - us[corner]
    slope = run / rise if abs(rise) > 1e-3 else 0.0
    at_row = us[0] + slope * (row - vs[0]), us[1] + slope * (row - vs[1]), us[2] + slope * (row - vs[2])
    start, end = min(at_row) + min(slope, 0.0), max(at_row) + max(slope, 0.0)
    return min(max(start, left), right), min(max(end, left), right)
