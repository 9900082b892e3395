"""Mesh files through VTK, which reports a failed read only as a warning."""

import math
import mmap
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyvista as pv
from vtkmodules.vtkIOCore import vtkMemoryResourceStream

from data_pipelines.errors import InputError, require
from data_pipelines.stl import read_stl
from data_pipelines.triangles import Triangles, all_exist

ALIASES = {".tec": ".dat", ".encas": ".case", "controldict": ".foam"}  # names that pyvista does not know
GHOSTS = "vtkGhostType"
UNNAMED = re.compile(r"Internal|Patches|Block-\d+|(piece|dataset)_?\d*")  # blocks that their parent names
HEADER = 2**16  # bytes; the XML before the appended data of a VTU file is shorter


class Block(NamedTuple):
    path: str  # its name, after those of the blocks that hold it
    mesh: pv.DataSet

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def dimension(self) -> int:
        """2 for a surface and 3 for a volume, which may be bare points."""
        return int(self.mesh.max_cell_dimensionality) or 3


def read_mesh(path: Path, arrays: Collection[str] | None = None) -> pv.DataSet:
    """The mesh in `path`. If `arrays` are named they must exist, and others are skipped where the format allows."""
    blocks = read_blocks(path, arrays)
    for block in blocks:
        require_arrays(path, block, arrays or ())
    return blocks[0].mesh if len(blocks) == 1 else pv.merge([block.mesh for block in blocks], merge_points=False)


def read_blocks(
    path: Path, arrays: Collection[str] | None = None, time: float | str | None = None, cells: bool = True
) -> list[Block]:
    """The meshes in a file. Without `cells`, they are skipped where the format allows and `arrays` lie on points."""
    with _reading(path):
        reader = _open(path)
        _choose_time(reader, path, time)
        _select(reader, arrays)
        if not cells and isinstance(reader, pv.XMLUnstructuredGridReader):
            content = _read_points(reader, path, arrays or ())
        elif isinstance(reader, pv.STLReader):
            content = read_stl(reader, path)
        else:
            content = reader.read()
    blocks = [block for block in _flatten(content, "") if block.mesh.n_points]
    require(blocks, f"{path} holds no points: it is empty or cut short. Copy or export it again.")
    for block in blocks:
        require(is_finite(block.mesh.points), f"{path} has points that are not finite. Export it again.")
        require(_has_all_corners(block.mesh), f"{path} has faces whose corners it does not hold. Export it again.")
    return [Block(block.path or path.stem, block.mesh) for block in blocks]


def read_times(path: Path) -> list[float]:
    with _reading(path):
        return _times(_open(path))


def require_arrays(path: Path, block: Block, names: Collection[str]) -> None:
    for name in names:
        if name not in block.mesh.point_data and name not in block.mesh.cell_data:
            whole = next(other.mesh for other in read_blocks(path, time="last") if other.path == block.path)
            where = "" if block.path == path.stem else f" on {block.name}"
            raise InputError(
                f"{path} has no array '{name}'{where}. Its arrays are: {', '.join(array_names(whole)) or 'none'}. "
                "Name one of them in the data set's settings, or export the file again."
            )


def array_names(mesh: pv.DataSet) -> list[str]:
    return sorted({*mesh.point_data.keys(), *mesh.cell_data.keys()})


def is_finite(values: np.ndarray) -> bool:
    return math.isfinite(values.min()) and math.isfinite(values.max())  # needs no array of flags


def is_mesh(path: Path) -> bool:
    suffixes = ".vtk .vtp .vtu .vts .vtr .vti .vtm .vtmb .pvtu .pvd .vtkhdf .hdf .xdmf .cgns .case .foam .plt .szplt"
    return _suffix(path) in (*suffixes.split(), ".dat", ".cas", ".h5", ".e", ".exo", ".stl", ".obj", ".ply")


def polygons_of(mesh: pv.DataSet) -> pv.PolyData:
    """A surface as polygons alone, with its arrays. A ghost cell repeats one of another piece."""
    if not isinstance(mesh, pv.PolyData):
        mesh = mesh.extract_surface(algorithm="dataset_surface", pass_pointid=False, pass_cellid=False)
    if GHOSTS in mesh.cell_data:
        mesh.RemoveGhostCells()
    return mesh if mesh.n_faces == mesh.n_cells else mesh.triangulate(pass_verts=False, pass_lines=False)


def triangles_of(mesh: pv.DataSet) -> Triangles:
    """The faces of a mesh, whether triangles, polygons or strips."""
    surface = mesh if isinstance(mesh, pv.PolyData) else mesh.extract_surface(algorithm="dataset_surface")
    if not surface.is_all_triangles:
        surface = surface.triangulate(pass_verts=False, pass_lines=False)
    return Triangles(np.array(surface.points, np.float64), surface.regular_faces.reshape(-1, 3).astype(np.int64))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    require(path.is_file(), f"{path} does not exist. Check the name, or copy the file there.")
    with path.open("rb") as file:
        is_tecplot = file.read(4) in (b"#!TD", b"#!SZ")
    require(not is_tecplot, f"{path} is binary Tecplot, which VTK cannot read. Export it as ASCII Tecplot or as VTK.")
    try:
        with pv.vtk_verbosity("off"), pv.VtkErrorCatcher(raise_errors=True, send_to_logging=False):
            yield
    except InputError:
        raise
    except (RuntimeError, ValueError) as error:
        raise InputError(
            f"{path} cannot be read: it, or a file that it names, is missing, cut short or not what its name says. "
            "Copy it again."
        ) from error


def _has_all_corners(mesh: pv.DataSet) -> bool:
    """Readers take a face's corners on trust, and so do VTK's filters."""
    if not isinstance(mesh, pv.PolyData):
        return True
    return all_exist(pv.convert_array(mesh.GetPolys().GetConnectivityArray()), mesh.n_points)


def _suffix(path: Path) -> str:
    suffix = (path.suffix or path.name).lower()
    return ALIASES.get(suffix, suffix)


def _open(path: Path) -> Any:
    try:
        reader = pv.get_reader(path, force_ext=_suffix(path))
    except ValueError, ImportError:
        raise InputError(f"{path} is of a kind that pyvista cannot read. Export it as VTK, EnSight or CGNS.") from None
    if isinstance(reader, pv.POpenFOAMReader):
        case = path.parents[1] if path.name == "controlDict" else path.parent
        if _latest(case / "processor0") > _latest(case):
            reader.case_type = "decomposed"
            reader.enable_all_patch_arrays()
        reader.skip_zero_time = True
        reader.cell_to_point_creation = False  # the solver's own values are those on the cells
    return reader


def _latest(case: Path) -> float:
    """The last time that OpenFOAM wrote into a folder."""
    return max((float(time.name) for time in case.glob("*") if re.fullmatch(r"\d+(\.\d+)?", time.name)), default=-1)


def _times(reader: Any) -> list[float]:
    return list(reader.time_values) if isinstance(reader, pv.TimeReader) else []


def _choose_time(reader: Any, path: Path, time: float | str | None) -> None:
    times = _times(reader)
    if len(times) > 1:
        span = f"{path} holds {len(times)} time steps, from {min(times):g} to {max(times):g}."
        require(time is not None, f"{span} Set dataset.time to last, or to one of them.")
        times = (
            [max(times)] if isinstance(time, str) else [t for t in times if math.isclose(t, time or 0, rel_tol=1e-6)]
        )
        require(times, f"{span} None is {time}. Correct dataset.time.")
        reader.set_active_time_value(times[0])


def _select(reader: Any, arrays: Collection[str] | None) -> None:
    """Switch off the arrays that are not wanted. CGNS lists a vector's components, and joins them as it reads."""
    if arrays is None or not isinstance(reader, pv.PointCellDataSelection):
        return
    wanted = {GHOSTS, *arrays, *(name + axis for name in arrays for axis in "XYZ")}
    for name in set(reader.point_array_names) - wanted:
        reader.disable_point_array(name)
    for name in set(reader.cell_array_names) - wanted:
        reader.disable_cell_array(name)


def _read_points(reader: pv.XMLUnstructuredGridReader, path: Path, arrays: Collection[str]) -> pv.DataSet:
    """VTK has no switch to skip the cells, so it is shown the file with their count overwritten, in memory only."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as view:
        header, is_appended, _ = view[:HEADER].partition(b"<AppendedData")
        counts = list(re.finditer(rb'NumberOfCells="(\d+)', header))
        can_skip = is_appended and b"</VTKFile>" in view[-64:]  # a file that is cut short must still fail
        if can_skip and set(arrays) <= set(reader.point_array_names) and any(int(count[1]) for count in counts):
            for count in counts:
                view[count.start(1) : count.end(1)] = b"0" * len(count[1])
            stream = vtkMemoryResourceStream()
            stream.SetBuffer(view, len(view))
            reader.disable_all_cell_arrays()
            reader.reader.SetStream(stream)
            reader.reader.ReadFromInputStreamOn()
            if len(view) > HEADER:  # pages that were read would otherwise count as our memory
                reader.reader.AddObserver("ProgressEvent", lambda *_: view.madvise(mmap.MADV_DONTNEED, HEADER))
        return reader.read()


def _flatten(content: Any, path: str) -> Iterator[Block]:
    if isinstance(content, pv.MultiBlock):
        for name, part in zip(content.keys(), content, strict=True):
            yield from _flatten(part, path if not name or UNNAMED.fullmatch(name) else f"{path}/{name}".lstrip("/"))
    elif isinstance(content, pv.PartitionedDataSet):
        for part in content:
            yield from _flatten(part, path)
    elif isinstance(content, pv.DataSet):
        yield Block(path, content)
