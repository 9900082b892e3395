"""A model's folder: the project's model file, and beside it the modes and the mesh.

The modes can be larger than memory, so they are a plain .npy file, written in blocks and mapped for reading.
"""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np

from abupt.model_file import NAME, read_model, write_model
from abupt.rom.mesh import read_grid, with_arrays, write_grid
from abupt.rom.model import Rom
from abupt.rom.pod import Pod
from abupt.rom.regressor import Regressor
from abupt.rom.settings import REGRESSORS, require_choice
from abupt.rom.snapshots import Field, map_array
from abupt.rom.space import Space
from abupt.rom.validation import Validation
from data_pipelines.errors import require
from data_pipelines.files import atomic

KIND = "reduced-order model"
MODES = "model.modes.npy"
MESH = "model.mesh.vtu"


@contextmanager
def draft_modes(folder: Path) -> Iterator[Path]:
    """A path for new modes. An earlier model in `folder` stays whole until they are complete."""
    require(not folder.is_file(), f"{folder} is a file. Set output to a folder.")
    require(
        (folder / MODES).exists() or not (folder / NAME).exists(),
        f"{folder} holds another kind of model. Set output to another folder.",
    )
    with atomic(folder / MODES) as draft:
        yield draft
        (folder / NAME).unlink(missing_ok=True)  # it must never describe another fit's modes


def write_modes(path: Path, blocks: Iterator[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """Written rather than mapped, so that memory stays low and a full disk is an error, not a crash."""
    offset = np.lib.format.open_memmap(path, "w+", np.float32, shape).offset
    with path.open("r+b") as file:
        for block in blocks:
            for row, values in enumerate(block):
                file.seek(offset + row * shape[1] * block.itemsize)
                file.write(values)
            offset += block[0].nbytes
    return map_array(path)


def save(rom: Rom, folder: str | os.PathLike) -> None:
    """Write a model that `build` returned, for `load` and the commands."""
    with draft_modes(Path(folder)) as draft:
        np.save(draft, rom.modes)
    complete(Path(folder), rom, None)


def complete(folder: Path, rom: Rom, cases: Path | None) -> None:
    """Complete the model whose modes are in `folder`. `cases` is remembered for the linear baseline."""
    if rom.mesh:
        write_grid(folder / MESH, with_arrays(rom.mesh(), "points", {}))
    description = {
        "field": asdict(rom.field),
        "parameters": rom.space.names,
        "regressor": rom.regressor.name,
        "cases": cases and os.path.relpath(cases.resolve(), folder.resolve()),
    }
    arrays = {"counts": rom.counts, "conditions": rom.regressor.x}
    arrays |= _prefixed("space", {"low": rom.space.low, "high": rom.space.high, "periods": rom.space.periods})
    arrays |= _prefixed("pod", vars(rom.pod)) | _prefixed("learned", rom.regressor.learned)
    if held := rom.validation:
        arrays |= _prefixed("held", {"cases": held.cases, "gaps": held.gaps}) | _prefixed("errors", held.errors)
    write_model(folder / NAME, KIND, description, arrays)


def load(path: str | os.PathLike) -> Rom:
    """Open the model that `abupt rom.fit` wrote to a folder. The modes are read as predictions need them."""
    description, arrays = read_model(Path(path), KIND)
    folder, counts = folder_of(Path(path)), arrays["counts"]
    field = Field(**description["field"] | {"shape": tuple(description["field"]["shape"])})
    require((folder / MODES).is_file(), f"{folder / MODES} is missing. Copy the model's whole folder.")
    modes = map_array(folder / MODES)
    require(modes.shape == (counts.sum(), field.points), f"{folder / MODES} belongs to another model. Copy it again.")
    require_choice(f"The regressor of {path}", description["regressor"], REGRESSORS)

    space, pod = Space(description["parameters"], **_under("space", arrays)), Pod(**_under("pod", arrays))
    learned, errors = _under("learned", arrays), _under("errors", arrays)
    regressor = Regressor(description["regressor"], space, arrays["conditions"], pod.coefficients, learned)
    validation = Validation(**_under("held", arrays), errors=errors) if errors else None
    mesh = functools.cache(lambda: read_grid(folder / MESH)) if field.location else None
    return Rom(field, pod, counts, np.asarray(modes), regressor, validation, mesh)


def training_cases(path: Path) -> Path | None:
    """The model's table of snapshots, if it is still where it was, seen from the model's folder."""
    relative = read_model(path, KIND)[0]["cases"]
    return folder_of(path) / relative if relative and (folder_of(path) / relative).is_file() else None


def folder_of(path: Path) -> Path:
    return (path if path.is_dir() else path.parent).absolute()


def _prefixed(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def _under(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}
