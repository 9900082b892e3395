"""From triangles as a file holds them to a surface that depends on the shape alone."""

from typing import NamedTuple

import igl
import numpy as np

from data_pipelines.compiling import compiled
from data_pipelines.errors import require
from data_pipelines.passes import twins
from data_pipelines.sorting import unique_rows
from data_pipelines.triangles import Triangles, bounding_box, length, sum_by, unit

RAYS_PER_PATCH = 64


class Repaired(NamedTuple):
    surface: Triangles
    patch: np.ndarray  # of each face
    face_of: np.ndarray  # for each raw face, the one that it became. An empty one gets a neighbour, or else -1


def repair(raw: Triangles) -> Repaired:
    """Weld, drop empty and repeated faces, sort, and wind every face outwards."""
    vertices, renumbered = unique_rows(raw.vertices)
    faces, face_of = unique_rows(_in_order(renumbered.take(raw.faces)))
    surface = Triangles(vertices, faces)
    require(surface.areas.any(), "The geometry has no face with an area. Export it as a surface mesh.")
    if (is_empty := surface.areas == 0).any():
        surface = Triangles(vertices, faces.compress(~is_empty, axis=0))
        face_at, kept = np.full(len(vertices), -1), np.cumsum(~is_empty) - 1
        for corner in surface.faces.T:
            face_at[corner] = np.arange(len(corner))
        kept[is_empty] = face_at[faces[is_empty]].max(axis=1)
        face_of = kept[face_of]
    if not (used := surface.used).all():
        surface = Triangles(vertices[used], (np.cumsum(used) - 1)[surface.faces])
    return Repaired(*_wind_outwards(surface), face_of)


def _wind_outwards(surface: Triangles) -> tuple[Triangles, np.ndarray]:
    is_turned, patch, is_open = _wind_alike(surface.faces, twins(surface.faces))
    surface = Triangles(surface.vertices, _turn(surface.faces, is_turned))
    middle = np.einsum("ni->i", surface.vertices) / len(surface.vertices)
    sums = sum_by(patch, surface.area_vectors)
    outwardness = np.bincount(patch, np.einsum("ni,ni->n", surface.centres, surface.area_vectors)) - sums @ middle
    is_open &= ~_is_hull(np.bincount(patch, surface.areas), sums)
    if is_open.any():  # an open patch encloses no volume whose sign could tell
        outwardness[is_open] = _open_air_in_front(surface, patch, np.flatnonzero(is_open))
    return Triangles(surface.vertices, _turn(surface.faces, (outwardness < 0)[patch])), patch


@compiled
def _in_order(faces: np.ndarray) -> np.ndarray:
    """`np.sort(faces, axis=1)`, in place."""
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        faces[face, 0], faces[face, 1], faces[face, 2] = min(a, b, c), max(min(a, b), min(max(a, b), c)), max(a, b, c)
    return faces


@compiled
def _wind_alike(faces: np.ndarray, twin: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which faces to turn so that neighbours agree, the patch of each, and whether each patch has a rim."""
    is_turned, is_open = np.zeros(len(faces), np.bool_), np.zeros(len(faces), np.bool_)
    patch, queue = np.full(len(faces), -1, np.int32), np.empty(len(faces), np.int32)
    patches = done = queued = 0
    for seed in range(len(faces)):
        if patch[seed] >= 0:
            continue
        patch[seed], queue[queued], queued = patches, seed, queued + 1
        while done < queued:
            face, done = queue[done], done + 1
            for side in range(3):
                other, its_side = divmod(twin[3 * face + side], 3)
                if other < 0:
                    is_open[patches] = True
                elif patch[other] < 0:
                    is_turned[other] = is_turned[face] ^ (faces[face, side] == faces[other, its_side])
                    patch[other], queue[queued], queued = patches, other, queued + 1
        patches += 1
    return is_turned, patch, is_open[:patches]


def _is_hull(area: np.ndarray, area_vectors: np.ndarray) -> np.ndarray:
    """Which patch, if any, is most of the body and all but closed, as a car is that is cut off at its tyres."""
    return (area > area.sum() / 2) & (length(area_vectors) < 0.01 * area)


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


@compiled
def _turn(faces: np.ndarray, which: np.ndarray) -> np.ndarray:
    """In place."""
    for face in range(len(faces)):
        if which[face]:
            faces[face, 0], faces[face, 2] = faces[face, 2], faces[face, 0]
    return faces
