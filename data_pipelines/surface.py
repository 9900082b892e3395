"""The body's patches to the surface of a `Case`."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyvista as pv
from scipy.spatial import KDTree

from data_pipelines.case import Table
from data_pipelines.errors import InputError, require
from data_pipelines.fields import Convention, corner_means, finite, join, shuffled
from data_pipelines.meshes import Block, polygons_of, require_arrays
from data_pipelines.repair import repair
from data_pipelines.spec import DatasetSpec, FieldSpec, listed
from data_pipelines.symmetry import is_half, mirror_surface, mirror_table
from data_pipelines.triangles import Triangles, fan, merge, polygon_cells

NEVER_BODY = re.compile(r"far[ _-]?field|symmetry", re.IGNORECASE)
Read = Callable[[Path], list[Block]]


class Surface(NamedTuple):
    cells: Table
    wall: Triangles
    cell: np.ndarray  # of each triangle


def read_surface(
    files: Mapping[str, Path], read: Read, spec: DatasetSpec, convention: Convention, rng: np.random.Generator
) -> Surface:
    """The cells of the body, shuffled and facing outwards."""
    paths = [files[pattern] for pattern in listed(spec.surface.file)]
    patches = _body_patches({path: read(path) for path in paths}, listed(spec.surface.patches))
    pieces = []
    for path, block in patches:
        mesh = polygons_of(block.mesh)
        faces, polygon = fan(mesh.face_offsets, mesh.face_connectivity)
        fields = {}
        for name, field in spec.surface.fields.items():
            origin = files[field.file] if field.file else path
            values = _borrow(origin, read, field, mesh) if field.file else _own(path, Block(block.path, mesh), field)
            fields[name] = convention.field(name, field, values, origin)
        pieces.append(Surface(fields, Triangles(convention.points(mesh.points), faces), polygon))
    fields, wall, polygon = _join(pieces)

    if spec.half_model:
        require(is_half(wall.vertices), f"{paths[0]} lies on both sides of y = 0. Check dataset.half_model and .frame.")
        wall, kept = mirror_surface(wall)
        polygon = np.concatenate([polygon[kept], polygon[kept] + _count(fields)])
        fields = mirror_table(fields)
    wall = _facing_outwards(wall)
    cells = polygon_cells(wall, polygon, _count(fields)) | fields

    order = rng.permutation(np.flatnonzero(cells["area"] > 0))
    require(len(order), f"{paths[0]} has no face with an area. Point dataset.surface.file at the body's surface.")
    row = np.full(_count(fields), -1)
    row[order] = np.arange(len(order))
    cell = row[polygon]
    if len(order) < len(row):
        wall, cell = Triangles(wall.vertices, wall.faces[cell >= 0]), cell[cell >= 0]
    return Surface(shuffled(cells, order), wall, cell)


def require_three_dimensions(path: Path, blocks: list[Block]) -> None:
    bounds = np.array([block.mesh.bounds for block in blocks])
    extent = bounds[:, 1::2].max(axis=0) - bounds[:, ::2].min(axis=0)
    require(extent.min() > 0, f"{path} is a 2-D result: all its points lie in one plane. abupt needs 3-D cases.")


def patch_names(blocks: list[Block]) -> list[str]:
    """The names of `blocks`, with a long numbered series as one pattern."""
    names = list(dict.fromkeys(block.name for block in blocks))
    series = [re.sub(r"\d+$", "*", name) for name in names]
    return list(dict.fromkeys(s if series.count(s) > 4 else name for name, s in zip(names, series, strict=True)))


def matches(block: Block, pattern: str) -> bool:
    return pattern == block.name or fnmatchcase(block.path if "/" in pattern else block.name, pattern)


def _body_patches(files: dict[Path, list[Block]], patterns: list[str]) -> list[tuple[Path, Block]]:
    found = []
    for path, blocks in files.items():
        surfaces = [block for block in blocks if block.dimension == 2]
        if len(files) == 1:
            require_three_dimensions(path, blocks)
        require(surfaces, f"{path} holds no surface, only a volume or lines. Point dataset.surface.file at the wall.")
        require(
            patterns or len({block.name for block in surfaces}) == 1,
            f"{path} holds several patches: {', '.join(patch_names(surfaces))}. "
            "List those of the body in dataset.surface.patches.",
        )
        found += [(path, block) for block in surfaces]
    for pattern in patterns:
        require(
            any(matches(block, pattern) for _, block in found),
            f"{path} has no patch {pattern}. Its patches are: {', '.join(patch_names([b for _, b in found]))}. "
            "Correct dataset.surface.patches.",
        )
    chosen = [(path, block) for path, block in found if any(matches(block, p) for p in patterns or ["*"])]
    for path, block in chosen:
        require(
            block.name == path.stem or not NEVER_BODY.search(block.name),
            f"{block.name} in {path} bounds the domain, not the body. Narrow dataset.surface.patches.",
        )
    return chosen


def _own(path: Path, block: Block, field: FieldSpec) -> np.ndarray:
    """A field on the cells of a patch. Where there are both, the cells' values are the solver's."""
    mesh, names = block.mesh, listed(field.array)
    require_arrays(path, block, names)
    return join(
        [
            finite(mesh.cell_data[name], name, path)
            if name in mesh.cell_data
            else corner_means(finite(mesh.point_data[name], name, path), mesh.face_offsets, mesh.face_connectivity)
            for name in names
        ]
    )


def _borrow(path: Path, read: Read, field: FieldSpec, mesh: pv.PolyData) -> np.ndarray:
    """A field from another file: a NumPy array in the order of `mesh`, or the same surface in any order."""
    if path.suffix == ".npy":
        return array_on(path, mesh)
    block = read(path)[0]
    other = polygons_of(block.mesh)
    ours, theirs = (corner_means(m.points, m.face_offsets, m.face_connectivity) for m in (mesh, other))
    distance, nearest = KDTree(theirs).query(ours)
    require(
        distance.max() <= 1e-5 * mesh.length, f"{path} is not the surface that holds the pressure. Export both again."
    )
    return _own(path, Block(block.path, other), field)[nearest]


def array_on(path: Path, mesh: pv.PolyData) -> np.ndarray:
    """The values in a NumPy file, on the cells of `mesh`."""
    values = finite(read_array(path), path.stem, path)
    require(
        len(values) in (mesh.n_points, mesh.n_cells),
        f"{path} has {len(values)} values, but the surface has {mesh.n_points} points and {mesh.n_cells} cells. "
        "Save one value for each point, in the surface's order.",
    )
    return corner_means(values, mesh.face_offsets, mesh.face_connectivity) if len(values) == mesh.n_points else values


def read_array(path: Path) -> np.ndarray:
    try:
        return np.atleast_1d(np.load(path, allow_pickle=False))
    except ValueError, EOFError:
        raise InputError(f"{path} is not a NumPy array of numbers, or is cut short. Save it again.") from None


def _count(table: Table) -> int:
    return len(table["surface_pressure"])


def _join(pieces: list[Surface]) -> Surface:
    if len(pieces) == 1:
        return pieces[0]
    starts = np.cumsum([0, *(_count(piece.cells) for piece in pieces)])
    return Surface(
        {name: np.concatenate([piece.cells[name] for piece in pieces]) for name in pieces[0].cells},
        merge([piece.wall for piece in pieces]),
        np.concatenate([piece.cell + start for piece, start in zip(pieces, starts, strict=False)]),
    )


def _facing_outwards(wall: Triangles) -> Triangles:
    """Most solvers wind all faces one way, out of the body or into it. Structured zones each go their own."""
    volume, leak = _closure(wall)
    if leak > 1e-4:
        repaired = repair(wall)
        is_inward = np.vecdot(repaired.surface.normals[repaired.face_of], wall.area_vectors) < 0
        turned = Triangles(wall.vertices, np.where(is_inward[:, None], wall.faces[:, ::-1], wall.faces))
        if _closure(turned)[1] < 0.99 * leak:  # otherwise the surface is merely open
            return turned
    return Triangles(wall.vertices, wall.faces[:, ::-1].copy()) if volume < 0 else wall


def _closure(wall: Triangles) -> tuple[float, float]:
    """The signed volume, and how far the divergence theorem is from holding. Holes in a floor do not count."""
    vectors, centres = wall.area_vectors, wall.centres
    total, middle = np.einsum("nj->j", vectors), np.einsum("nj->j", centres) / len(centres)
    moment = centres.T @ vectors - np.outer(middle, total)
    level = moment[:, :2] - np.eye(3, 2) * np.trace(moment[:2, :2]) / 2
    area = wall.areas.sum() or 1.0
    return float(np.trace(moment)), float(np.abs(total[:2]).sum() / area + np.abs(level).sum() / area**1.5)
