"""Fields on one mesh with their conditions, read a block of points at a time."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Self

import numpy as np

from abupt.rom.mesh import Mesh, read_grid, same_mesh
from abupt.rom.settings import Source
from abupt.rom.threads import in_threads
from data_pipelines.errors import InputError, require
from data_pipelines.progress import progress
from data_pipelines.tables import read_table

UNNAMED = "field"
MAX_SNAPSHOTS = 2_000
MAX_PARAMETERS = 50
MAX_COMPONENTS = 9
BLOCK_VALUES = 2**23
MAX_READERS = 8  # each holds a block
MIN_BLOCK_POINTS = 4096  # or opening the files costs more than reading them


@dataclass(frozen=True)
class Field:
    name: str
    shape: tuple[int, ...]  # of one snapshot
    location: str | None = None  # "points" or "cells", where there is a mesh

    @property
    def components(self) -> int:
        return self.shape[-1] if len(self.shape) > 1 and self.shape[-1] <= MAX_COMPONENTS else 1

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def points(self) -> int:
        return self.size // self.components

    @property
    def labels(self) -> list[str]:
        if self.components == 1:
            return [self.name]
        return list("xyz"[: self.components] if self.components <= 3 else map(str, range(self.components)))


@dataclass(frozen=True)
class Snapshots:
    field: Field
    names: list[str]
    sources: list[np.ndarray | Path]  # arrays, or .npy files
    parameters: list[str]
    values: np.ndarray  # (cases, parameters)
    mesh: Mesh | None = None

    def __len__(self) -> int:
        return len(self.names)

    def read(self, case: int) -> np.ndarray:
        """One snapshot as (points, components). A file is mapped only while the result lives, to keep memory low."""
        source = self.sources[case]
        return (map_array(source) if isinstance(source, Path) else source).reshape(-1, self.field.components)

    def map_blocks[R](self, function: Callable[[np.ndarray], R], dtype: type, label: str) -> Iterator[R]:
        """Apply `function` to one block of points after another, each as (components, cases, points)."""
        components, points = self.field.components, self.field.points
        blocks = math.ceil(len(self) * self.field.size / BLOCK_VALUES)
        size = max(MIN_BLOCK_POINTS, math.ceil(points / blocks))

        def apply(start: int) -> R:
            block: np.ndarray = np.empty((components, len(self), min(size, points - start)), dtype)
            for case in range(len(self)):
                block[:, case] = self.read(case)[start : start + size].T
            return function(block)

        return in_threads(apply, range(0, points, size), label, MAX_READERS)

    def take(self, cases: Sequence[int] | np.ndarray) -> Self:
        names, sources = [self.names[i] for i in cases], [self.sources[i] for i in cases]
        return replace(self, names=names, sources=sources, values=self.values[cases])


def require_size(cases: int, parameters: int) -> None:
    require(cases <= MAX_SNAPSHOTS, f"There are {cases} snapshots; the limit is {MAX_SNAPSHOTS}. Thin them out.")
    require(parameters, "No parameter is given. Add a column for each beside the file column, such as angle.")
    require(parameters <= MAX_PARAMETERS, f"There are {parameters} parameters; the limit is {MAX_PARAMETERS}.")


def require_finite(finite: bool, name: str) -> None:
    require(finite, f"{name} holds values that are not finite. Simulate it again, or remove its row.")


@contextmanager
def open_snapshots(source: Source) -> Iterator[Snapshots]:
    """The snapshots listed in a CSV. Those that cannot be read in blocks are copied to a temporary folder."""
    table = read_table(source.cases, "file")
    parameters = source.parameters or [column for column in table.columns if column.casefold() != "file"]
    names = table.texts("file")
    require_size(len(names), len(parameters))
    try:
        values = np.transpose([table.numbers(name) for name in parameters])
    except InputError as error:
        raise InputError(f"{error} To read only some columns, name them in parameters=[...].") from None
    paths = [source.cases.parent / PureWindowsPath(name).as_posix() for name in names]
    for path in paths:
        require(path.is_file(), f"{source.cases} lists {path}, which does not exist. Correct or remove that row.")

    reader = _Reader(source)
    with tempfile.TemporaryDirectory(prefix="abupt-") as scratch:
        files = progress(paths, "Reading")
        sources = [reader.add(path, Path(scratch, f"{i}.npy")) for i, path in enumerate(files)]
        yield Snapshots(reader.field(), names, [*sources], parameters, values, reader.mesh)


class _Reader:
    """Holds each snapshot against the first, and against the mesh."""

    def __init__(self, source: Source) -> None:
        self.name = source.field
        self.mesh_path = source.mesh
        self.mesh = read_grid(source.mesh) if source.mesh else None
        self.location: str | None = None
        self.first: Path | None = None
        self.shape: tuple[int, ...] = ()

    def add(self, path: Path, spare: Path) -> Path:
        """Check the snapshot in `path`, and return a .npy file of it: itself if that will do, or else `spare`."""
        array = map_array(path) if path.suffix.lower() == ".npy" else self._from_vtk(path)
        require(
            array.dtype.kind in "fiu" and array.ndim and array.size,
            f"{path} holds {array.dtype} of shape {array.shape}. Save the field as an array of real numbers.",
        )
        if self.first is None:
            self.first, self.shape = path, array.shape
        require(
            array.shape == self.shape,
            f"{path} has shape {array.shape}, but {self.first} has {self.shape}: their meshes or fields differ. "
            "Resample all snapshots onto one mesh.",
        )
        if isinstance(array, np.memmap) and array.flags.c_contiguous:
            return path
        np.save(spare, np.ascontiguousarray(array))
        return spare

    def field(self) -> Field:
        field = Field(self.name or UNNAMED, self.shape)
        if self.mesh is None:
            return field
        locations = {self.mesh.n_cells: "cells", self.mesh.n_points: "points"}
        require(
            field.points in locations,
            f"{self.first} has values at {field.points} places, but {self.mesh_path} has {self.mesh.n_points} points "
            f"and {self.mesh.n_cells} cells. Give the snapshots' own mesh, and save vectors as (points, components).",
        )
        return replace(field, location=self.location or locations[field.points])

    def _from_vtk(self, path: Path) -> np.ndarray:
        mesh = read_grid(path, self.name)
        if self.name is None:
            arrays = sorted({*mesh.point_data.keys(), *mesh.cell_data.keys()})
            require(len(arrays) == 1, f"{path} has the arrays: {', '.join(arrays) or 'none'}. Name one with field=...")
            self.name = arrays[0]
        if self.mesh is None:
            self.mesh, self.mesh_path = mesh, path
        require(
            same_mesh(self.mesh, mesh),
            f"{path} is on another mesh than {self.mesh_path}. Resample all snapshots onto one mesh.",
        )
        self.location = "points" if self.name in mesh.point_data else "cells"
        return np.asarray(mesh[self.name] if self.location == "cells" else mesh.point_data[self.name])


def map_array(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, "r")
    except ValueError as error:
        raise InputError(f"{path} is cut short, or not a plain NumPy array ({error}). Save it again.") from None
