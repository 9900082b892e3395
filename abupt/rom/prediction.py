"""Predictions as files, with a table of their conditions and estimated errors."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from abupt.rom import storage
from abupt.rom.mesh import with_arrays, write_grid
from abupt.rom.model import Rom
from abupt.rom.settings import Predict
from abupt.rom.space import by_name
from data_pipelines.errors import InputError, require
from data_pipelines.files import atomic
from data_pipelines.progress import progress
from data_pipelines.tables import read_table, write_table

log = logging.getLogger(__name__)

BATCH_VALUES = 2**26
MAX_CONDITIONS = 100_000
MAX_PROBE_ROWS = 1_000_000


def predict(config: Predict) -> Path:
    """Write the predictions, and return the table that lists them."""
    rom, output = storage.load(config.model), config.output
    checked = rom.space.values(_conditions(config, rom.space.names), config.extrapolate)
    values = np.atleast_2d(checked)
    require(len(values) <= MAX_CONDITIONS, f"The limit is {MAX_CONDITIONS} conditions at once. Split the table.")
    columns = dict(zip(rom.space.names, values.T, strict=True))
    rows = [dict(zip(columns, row, strict=True)) for row in values.tolist()]
    if rom.validation:
        errors = rom.error(columns, extrapolate=True)
        rows = [row | {"estimated_rms": error} for row, error in zip(rows, errors, strict=True)]
        log.info(f"The estimated RMS error is {'at most ' * (len(rows) > 1)}{errors.max():.3g}, in the field's units.")
    if outside := (~rom.space.inside(values)).any(1).sum():
        log.warning(f"{outside} of {len(rows)} conditions lie outside the trained ranges, where errors can be large.")

    if config.probes:
        write_table(output, _probe_rows(rom, config.probes, columns, rows))
        return output
    if output.suffix == ".npy":
        _write_array(output, _fields(rom, values), (*checked.shape[:-1], *rom.field.shape))
        files = [output] * len(rows)
    else:
        if rom.mesh is None or rom.field.location is None:
            raise InputError(f"{config.model} has no mesh. Fit it with mesh=..., or set output to a .npy file.")
        files = [output.with_stem(f"{output.stem}_{i:04}") for i in range(len(rows))] if checked.ndim > 1 else [output]
        for file, field in zip(files, _fields(rom, values), strict=True):
            write_grid(file, with_arrays(rom.mesh(), rom.field.location, {rom.field.name: field}))
    index = output.with_suffix(".estimates.csv")
    write_table(index, [{"file": file.name} | row for file, row in zip(files, rows, strict=True)])
    log.info(f"Wrote {files[0]}" + (f" to {files[-1].name}" if files[-1] != files[0] else ""))
    return index


def _conditions(config: Predict, names: list[str]) -> dict:
    given = by_name(config.conditions, names)
    if config.table is None:
        return given
    table = read_table(config.table, *names)
    for name in given:
        require(name not in table, f"{name} is in both {config.table} and conditions. Remove one.")
    return given | {name: table.numbers(name) for name in names if name in table}


def _fields(rom: Rom, values: np.ndarray) -> Iterator[np.ndarray]:
    """Each field as (points, components), from batches that read the modes once and fit in memory."""
    size = int(np.clip(BATCH_VALUES // rom.field.size, 1, 1024))
    for start in progress(range(0, len(values), size), "Predicting"):
        yield from rom.reconstruct(rom.regressor(rom.space.unit(values[start : start + size])))


def _write_array(path: Path, fields: Iterator[np.ndarray], shape: tuple[int, ...]) -> None:
    with atomic(path) as draft, draft.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        file.writelines(np.ascontiguousarray(field, "<f4").data for field in fields)


def _probe_rows(rom: Rom, probes: Path, conditions: dict[str, np.ndarray], rows: list[dict]) -> Iterator[dict]:
    table = read_table(probes, "x", "y", "z")
    points = np.transpose([table.numbers(axis) for axis in "xyz"])
    require(
        len(points) * len(rows) <= MAX_PROBE_ROWS,
        f"{len(points)} probes at {len(rows)} conditions make over {MAX_PROBE_ROWS} rows. Split one of the tables.",
    )
    names = table.texts("name") if "name" in table else range(1, len(points) + 1)
    field = rom.field
    labels = [f"{field.name}_{label}" for label in field.labels] if field.components > 1 else [field.name]
    predicted = rom.at(points).predict(conditions, extrapolate=True).reshape(len(rows), len(points), -1)
    for row, at_probes in zip(rows, predicted, strict=True):
        for name, (x, y, z), value in zip(names, points, at_probes, strict=True):
            yield (
                row | {"probe": name, "probe_x": x, "probe_y": y, "probe_z": z} | dict(zip(labels, value, strict=True))
            )
