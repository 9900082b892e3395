"""Mesh files through VTK, which reports a failed read only as a warning."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pyvista as pv

from data_pipelines.errors import InputError, require
from data_pipelines.triangles import Triangles


def read_mesh(path: Path, arrays: Collection[str] | None = None) -> pv.DataSet:
    """The mesh in `path`. If `arrays` are named they must exist, and others are skipped where the format allows."""
    require(path.is_file(), f"{path} does not exist. Check the name, or copy the file there.")
    try:
        with pv.vtk_verbosity("off"), pv.VtkErrorCatcher(raise_errors=True, send_to_logging=False):
            reader = pv.get_reader(path)
            present = _select(reader, arrays)
            mesh = reader.read()
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{path} cannot be read: it is cut short, or not what its name says. Copy it again.") from error
    require(mesh.n_points, f"{path} holds no points: it is empty or cut short. Copy or export it again.")
    for name in arrays or ():
        require(
            name in mesh.array_names,
            f"{path} has no array '{name}'. Its arrays are: {', '.join(present or mesh.array_names) or 'none'}. "
            "Name one of them in the data set's settings, or export the file again.",
        )
    require(np.isfinite(mesh.points).all(), f"{path} has points that are not finite. Export it again.")
    return mesh


def _select(reader: pv.BaseReader, arrays: Collection[str] | None) -> list[str]:
    """Switch off the arrays that are not wanted, and return the names of all."""
    if arrays is None or not isinstance(reader, pv.PointCellDataSelection):
        return []
    for name in set(reader.point_array_names) - set(arrays):
        reader.disable_point_array(name)
    for name in set(reader.cell_array_names) - set(arrays):
        reader.disable_cell_array(name)
    return sorted({*reader.point_array_names, *reader.cell_array_names})


def triangles_of(mesh: pv.DataSet) -> Triangles:
    """The faces of a mesh, whether triangles, polygons or strips."""
    surface = mesh if isinstance(mesh, pv.PolyData) else mesh.extract_surface(algorithm="dataset_surface")
    if not surface.is_all_triangles:
        surface = surface.triangulate(pass_verts=False, pass_lines=False)
    return Triangles(np.array(surface.points, np.float64), surface.regular_faces.reshape(-1, 3).astype(np.int64))
