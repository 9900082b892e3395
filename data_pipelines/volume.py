"""A volume mesh to a random share of its points."""

from pathlib import Path

import numpy as np
import pyvista as pv

from data_pipelines.case import Table
from data_pipelines.errors import require
from data_pipelines.fields import Convention, corner_means, finite, join
from data_pipelines.meshes import Block, require_arrays
from data_pipelines.spec import VolumeSpec, listed
from data_pipelines.triangles import bounding_box


def read_volume(
    path: Path, blocks: list[Block], spec: VolumeSpec, convention: Convention, rng: np.random.Generator
) -> tuple[Table, np.ndarray]:
    """The positions and fields of the kept points, in the file's order, and the bounding box of all."""
    blocks = [block for block in blocks if block.dimension == 3]
    require(blocks, f"{path} holds no volume, only surfaces. Correct dataset.volume.file, or set dataset.volume=null.")
    names = [name for field in spec.fields.values() for name in listed(field.array)]
    for block in blocks:
        require_arrays(path, block, names)
    on_points = all(name in block.mesh.point_data for block in blocks for name in names)
    sizes = [block.mesh.n_points if on_points else block.mesh.n_cells for block in blocks]
    kept = _choose(sum(sizes), max(spec.min_points, round(spec.fraction * sum(sizes)), 1), rng)
    starts = np.cumsum([0, *sizes[:-1]])
    parts = [
        _rows(path, block.mesh, rows - start, names, on_points)
        for block, rows, start in zip(blocks, np.split(kept, np.searchsorted(kept, starts[1:])), starts, strict=True)
        if len(rows)
    ]
    position, *arrays = (np.concatenate(column) for column in zip(*parts, strict=True))
    by_name = dict(zip(names, arrays, strict=True))
    table = {"position": convention.points(position)} | {
        name: convention.field(name, field, join([by_name[array] for array in listed(field.array)]), path)
        for name, field in spec.fields.items()
    }
    corners = np.concatenate([np.reshape(block.mesh.bounds, (3, 2)).T for block in blocks])
    return table, bounding_box(convention.points(corners))


def _choose(total: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted rows, one from each of `count` runs. The runs start anywhere, so every row is as likely as any other."""
    count = min(count, total)
    edges = np.arange(count + 1) * total // count
    rows = edges[:-1] + (rng.random(count) * np.diff(edges)).astype(np.int64) + rng.integers(total)
    return np.roll(rows, np.count_nonzero(rows >= total)) % total


def _rows(path: Path, mesh: pv.DataSet, rows: np.ndarray, names: list[str], on_points: bool) -> list[np.ndarray]:
    """The positions of some points or cells, and each array there."""
    if on_points:
        columns = [np.asarray(mesh.points), *(finite(mesh.point_data[name], name, path) for name in names)]
        return [column.take(rows, axis=0) for column in columns]
    if not isinstance(mesh, pv.UnstructuredGrid):
        mesh = mesh.cast_to_unstructured_grid()
    first, counts = mesh.cell_offsets[rows], mesh.cell_offsets[rows + 1] - mesh.cell_offsets[rows]
    offsets = np.concatenate([[0], np.cumsum(counts)])
    corners = mesh.cell_connectivity[np.repeat(first - offsets[:-1], counts) + np.arange(offsets[-1])]
    return [
        corner_means(np.asarray(mesh.points), offsets, corners),
        *(
            finite(mesh.cell_data[name], name, path).take(rows, axis=0)
            if name in mesh.cell_data
            else corner_means(finite(mesh.point_data[name], name, path), offsets, corners)
            for name in names
        ),
    ]
