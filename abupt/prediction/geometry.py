"""Geometry files, as CAD programs and meshers save them."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyvista as pv

from data_pipelines.errors import InputError, require
from data_pipelines.meshes import read_mesh

SUFFIXES = (".stl", ".obj", ".ply", ".vtp", ".vtk")
MAX_FACES = 30_000_000
MAX_BYTES = 8 * 2**30  # unpacked

type Part = str | os.PathLike | pv.DataSet
type Geometry = Part | Sequence[Part]  # several parts form one body


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def is_geometry(path: Path) -> bool:
    return unpacked(path).suffix.lower() in SUFFIXES


def read_geometry(geometry: Geometry) -> pv.PolyData:
    """The points and cells of all parts, in their order, without their arrays."""
    parts = [geometry] if isinstance(geometry, str | os.PathLike | pv.DataObject) else list(geometry)
    require(parts, "No geometry was given. Give a file or a pyvista mesh.")
    first, *others = (_surface(part) for part in parts)
    mesh = first.append_polydata(*others) if others else first
    require(mesh.n_faces + mesh.n_strips, "It has points or lines but no faces. Export it as a surface mesh.")
    require(mesh.n_cells <= MAX_FACES, f"It has over {MAX_FACES:,} faces. Export it with fewer.")
    require(np.isfinite(mesh.points).all(), "It has points that are not finite. Export it again.")
    return mesh


def _surface(part: Part) -> pv.PolyData:
    mesh = part if isinstance(part, pv.DataObject) else _read(Path(part))
    surface = pv.PolyData()
    surface.copy_structure(mesh if isinstance(mesh, pv.PolyData) else mesh.extract_surface(algorithm="dataset_surface"))
    return surface


def _read(path: Path) -> pv.DataSet:
    require(path.is_file(), f"{path} does not exist. Check the path.")
    require(is_geometry(path), f"{path} is not a surface mesh. Export it as one of: {', '.join(SUFFIXES)}.")
    too_large = f"{path} holds over {MAX_BYTES // 2**30} GiB. Export it with fewer faces."
    require(path.stat().st_size <= MAX_BYTES, too_large)
    if unpacked(path) == path:
        return read_mesh(path)
    with tempfile.TemporaryDirectory() as folder:  # VTK reads files, not streams
        plain = Path(folder, unpacked(path).name)
        try:
            with gzip.open(path) as packed, plain.open("wb") as file:
                while block := packed.read(2**24):
                    require(file.write(block) and file.tell() <= MAX_BYTES, too_large)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path} cannot be unpacked ({error}). Copy it again.") from None
        return read_mesh(plain)
