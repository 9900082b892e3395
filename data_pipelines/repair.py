"""From triangles as a file holds them to a surface that depends on the shape alone."""

import igl
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from data_pipelines.errors import require
from data_pipelines.triangles import Triangles, bounding_box, length, shared_edges, sum_by, unit

RAYS_PER_PATCH = 64


def repair(raw: Triangles) -> tuple[Triangles, np.ndarray]:
    """Weld, drop empty and repeated faces, sort, and wind every face outwards. Also return each face's patch."""
    vertices, renumbered = unique_rows(raw.vertices)
    faces, _ = unique_rows(np.sort(renumbered[raw.faces], axis=1))
    faces = faces[Triangles(vertices, faces).areas > 0]
    require(len(faces), "The geometry has no face with an area. Export it as a surface mesh.")
    used = Triangles(vertices, faces).used
    vertices, faces = vertices[used], (np.cumsum(used) - 1)[faces]
    faces, patch, is_open = _wind_alike(faces)
    surface = Triangles(vertices, faces)
    outwardness = np.bincount(patch, np.vecdot(surface.centres - vertices.mean(axis=0), surface.area_vectors))
    is_open &= ~_is_hull(surface, patch)
    if is_open.any():  # an open patch encloses no volume whose sign could tell
        outwardness[is_open] = _open_air_in_front(surface, patch, np.flatnonzero(is_open))
    return Triangles(vertices, _turn(faces, outwardness[patch] < 0)), patch


def unique_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique(rows, axis=0, return_inverse=True)`, several times faster."""
    order = np.lexsort(rows.T[::-1])
    ordered = rows.take(order, axis=0)
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    inverse = np.empty(len(rows), np.int64)
    inverse[order] = np.cumsum(is_new) - 1
    return ordered[is_new], inverse


def _wind_alike(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give neighbours one winding. Return the faces, the patch of each, and whether each patch has a rim."""
    count = len(faces)
    one, other = shared_edges(faces)
    opposed = faces.ravel()[one] == faces.ravel()[other]
    # Node f is the front of face f and node count + f its back, so a connected component is one side of a patch.
    across = np.repeat(np.arange(2 * count, dtype=np.int32), 3).reshape(2, -1)  # a node for each side: itself at a rim
    for side, twin in ((one, other), (other, one)):
        across[0, side], across[1, side] = twin // 3 + count * opposed, twin // 3 + count * ~opposed
    links = csr_array(
        (np.ones(6 * count), across.ravel(), np.arange(0, 6 * count + 1, 3, dtype=np.int32)), shape=(2 * count,) * 2
    )
    front, back = connected_components(links, directed=False)[1].reshape(2, count)
    patch = np.unique_inverse(np.minimum(front, back)).inverse_indices
    is_open = 2 * np.bincount(patch[one // 3], minlength=patch.max(initial=-1) + 1) < 3 * np.bincount(patch)
    return _turn(faces, front > back), patch, is_open


def _is_hull(surface: Triangles, patch: np.ndarray) -> np.ndarray:
    """Which patch, if any, is most of the body and all but closed, as a car is that is cut off at its tyres."""
    area = np.bincount(patch, surface.areas)
    return (area > area.sum() / 2) & (length(sum_by(patch, surface.area_vectors)) < 0.01 * area)


def _open_air_in_front(surface: Triangles, patch: np.ndarray, patches: np.ndarray) -> np.ndarray:
    """For each of `patches`, how many more rays escape from its front than from its back."""
    order = np.argsort(patch, kind="stable")
    area = np.bincount(patch, surface.areas)
    rays = max(4, min(RAYS_PER_PATCH, 100_000 // len(patches)))
    marks = (np.cumsum(area) - area)[patches, None] + area[patches, None] * (np.arange(rays) + 0.5) / rays
    face = order[np.searchsorted(np.cumsum(surface.areas[order])[:-1], marks.ravel())]
    direction = unit(surface.normals[face] + 0.7 * unit(np.random.default_rng(0).normal(size=(len(face), 3))))
    step = 1e-6 * length(np.ptp(bounding_box(surface.vertices), axis=0))
    tree = igl.AABB()
    tree.init(surface.vertices, surface.faces)

    def escapes(ray: np.ndarray) -> np.ndarray:
        hit = tree.intersect_ray_first(surface.vertices, surface.faces, surface.centres[face] + step * ray, ray)[0]
        return (hit < 0).reshape(-1, rays).sum(axis=1)

    return escapes(direction) - escapes(-direction)


def _turn(faces: np.ndarray, which: np.ndarray) -> np.ndarray:
    return np.where(which[:, None], faces[:, ::-1], faces)
