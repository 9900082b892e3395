"""What the files of a case hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from data_pipelines.errors import InputError
from data_pipelines.meshes import Block, array_names, read_blocks, read_times
from data_pipelines.surface import matches, patch_names, read_array

KINDS = {1: "lines", 2: "surface", 3: "volume"}


@dataclass(eq=False)
class Contents:
    path: Path
    blocks: list[Block] = field(default_factory=list)  # at the last time
    times: list[float] = field(default_factory=list)
    fault: str = ""

    def of_dimension(self, dimension: int) -> list[Block]:
        return [block for block in self.blocks if block.dimension == dimension]

    def lines(self) -> Iterator[str]:
        if self.fault:
            yield self.fault
        elif self.path.suffix == ".npy":
            yield f"{len(values := read_array(self.path)):,} values: {_span([values])}"
        if len(self.times) > 1:
            yield f"{len(self.times)} time steps, from {min(self.times):g} to {max(self.times):g}; the last is shown"
        for name in patch_names(self.blocks):
            yield from _describe(name, [block for block in self.blocks if matches(block, name)])


def read_contents(path: Path) -> Contents:
    try:
        if path.suffix == ".npy":
            read_array(path)
            return Contents(path)
        return Contents(path, read_blocks(path, time="last"), read_times(path))
    except InputError as error:
        return Contents(path, fault=str(error))


def arrays_of(blocks: list[Block]) -> dict[str, list[np.ndarray]]:
    """Each numerical array, in every block that has it; on the cells if it is on the points too."""
    arrays: dict[str, list[np.ndarray]] = {}
    for _, mesh in blocks:
        for name in array_names(mesh):
            values = np.asarray((mesh.cell_data if name in mesh.cell_data else mesh.point_data)[name])
            if values.dtype.kind in "fiu" and values.size:
                arrays.setdefault(name, []).append(values)
    return arrays


def box_of(blocks: list[Block]) -> np.ndarray:
    bounds = np.array([block.mesh.bounds for block in blocks])
    return np.array([bounds[:, ::2].min(axis=0), bounds[:, 1::2].max(axis=0)])


def _describe(name: str, blocks: list[Block]) -> Iterator[str]:
    meshes = [block.mesh for block in blocks]
    pieces = f" in {len(blocks)} pieces" if len(blocks) > 1 else ""
    counts = f"{sum(mesh.n_points for mesh in meshes):,} points, {sum(mesh.n_cells for mesh in meshes):,} cells"
    box = ", ".join(f"{axis} {low:.4g} to {high:.4g}" for axis, low, high in zip("xyz", *box_of(blocks), strict=True))
    yield f"{name}: {KINDS[blocks[0].dimension]}{pieces}, {counts}; {box}"
    for array, parts in arrays_of(blocks).items():
        where = [place for place in ("cell", "point") if any(array in getattr(m, f"{place}_data") for m in meshes)]
        yield f"  {array:<32} {'+'.join(where):<11}{_span(parts)}"


def _span(parts: list[np.ndarray]) -> str:
    """The range of each component."""
    columns = [part.reshape(len(part), -1).T for part in parts]
    return ", ".join(
        f"{np.min([piece.min() for piece in pieces]):.5g} to {np.max([piece.max() for piece in pieces]):.5g}"
        for pieces in zip(*columns, strict=False)
    )
