"""The mesh under a field: reading it, laying values on it and probing it."""

from pathlib import Path
from typing import cast

import numpy as np
lazy import pyvista as pv

from data_pipelines.errors import require
from data_pipelines.files import atomic
lazy from data_pipelines.meshes import read_mesh

type Mesh = pv.UnstructuredGrid  # an alias, so that naming it in a dataclass imports no VTK

READABLE = (".vtk", ".vtu", ".vtp", ".vts", ".vtr", ".vti", ".pvtu", ".pvtp", ".stl", ".ply", ".obj")


def read_grid(path: Path, field: str | None = None) -> Mesh:
    require(path.suffix.lower() in READABLE, f"{path} is not a mesh of one piece. Save it as {', '.join(READABLE)}.")
    return read_mesh(path, [field] if field else None).cast_to_unstructured_grid()


def same_mesh(one: Mesh, other: Mesh) -> bool:
    """Whether points and cells agree, in order, but for the rounding of a text or single-precision file."""
    return (
        one.n_points == other.n_points
        and np.allclose(one.points, other.points, rtol=1e-5, atol=1e-9 * one.length)
        and np.array_equal(one.cell_connectivity, other.cell_connectivity)
    )


def with_arrays(mesh: Mesh, location: str, arrays: dict[str, np.ndarray]) -> Mesh:
    """A view of `mesh` that holds only `arrays`, on its points or cells."""
    view = mesh.copy(deep=False)
    view.clear_data()
    for name, array in arrays.items():
        (view.point_data if location == "points" else view.cell_data)[name] = array
    return view


def write_grid(path: Path, mesh: Mesh) -> None:
    with atomic(path) as draft:
        mesh.save(draft, compression="lz4")


def probe(mesh: Mesh, location: str, modes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`modes` interpolated at `points`, reading only the cells that hold them."""
    if mesh.max_cell_dimensionality == 3:
        cells, snapped = np.atleast_1d(mesh.find_containing_cell(points)), points
        missed = cells < 0
    else:  # typed coordinates never lie exactly on a surface
        closest = cast(tuple, mesh.find_closest_cell(points, return_closest_point=True))
        cells, snapped = np.atleast_1d(closest[0]), np.atleast_2d(closest[1])
        missed = (cells < 0) | (np.linalg.norm(snapped - points, axis=1) > 0.01 * mesh.length)
    require(
        not missed.any(),
        f"The probe at {points[missed.argmax()].tolist()} is outside the mesh, or inside a body. "
        f"Move it; the mesh spans {np.reshape(mesh.bounds, (3, 2)).round(6).tolist()}.",
    )
    if location == "cells":
        return modes[:, cells]
    piece = mesh.extract_cells(np.unique(cells))
    piece = with_arrays(piece, location, {"modes": modes[:, piece["vtkOriginalPointIds"]].T})
    sampled = pv.PolyData(snapped).sample(piece, snap_to_closest_point=True)
    return np.array(sampled["modes"]).reshape(len(points), -1).T
