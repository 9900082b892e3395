"""A model against snapshots, with linear interpolation beside it."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from abupt.page import Page
from abupt.rom import figures, storage
from abupt.rom.building import distinct
from abupt.rom.mesh import with_arrays, write_grid
from abupt.rom.model import Rom
from abupt.rom.regressor import Regressor
from abupt.rom.scores import LINEAR, between_snapshots, paper_errors, unit_label
from abupt.rom.settings import Evaluate, Source
from abupt.rom.snapshots import UNNAMED, Snapshots, open_snapshots, require_finite
from data_pipelines.errors import require
from data_pipelines.files import write_json
from data_pipelines.progress import progress
from data_pipelines.tables import write_table

log = logging.getLogger(__name__)

type Baseline = Callable[[np.ndarray], np.ndarray]


def evaluate(config: Evaluate) -> Path:
    rom, folder = storage.load(config.model), storage.folder_of(config.model)
    output = config.output or folder / "evaluation"
    table = output / "cases.csv"
    require(
        not table.exists() or ((output / "metrics.json").exists() and not table.samefile(config.cases)),
        f"{table} is not an earlier evaluation, and would be overwritten. Set output to another folder.",
    )
    field = config.field or (None if rom.field.name == UNNAMED else rom.field.name)
    source = Source(config.cases, folder / storage.MESH if rom.mesh else None, field, rom.space.names)
    training = config.training or storage.training_cases(config.model)
    with (
        open_snapshots(source) as cases,
        _baseline(rom, replace(source, cases=training) if training else None) as (baseline, baseline_name),
    ):
        require(
            cases.field.shape == rom.field.shape,
            f"{cases.names[0]} has shape {cases.field.shape}, but the model's field has {rom.field.shape}. "
            "Resample it onto the model's mesh.",
        )
        conditions = dict(zip(cases.parameters, cases.values.T, strict=True))
        rom.space.values(conditions, config.extrapolate)
        scores = _score(rom, cases, baseline, config.free_stream)
        worst = np.argmax([case["rms"] for case in scores["model"]])
        for case in {"worst": [int(worst)], "all": range(len(cases)), "none": []}[config.error_fields]:
            _write_error_field(output / "error_fields", rom, cases, case)

    distances = cdist(rom.space.unit(cases.values), rom.regressor.x).min(1)
    columns: dict[str, Any] = {"file": cases.names, **conditions, "trained_on": distances < 1e-9}
    if rom.validation:
        columns["estimated_rms"] = rom.error(conditions, extrapolate=True) / (config.free_stream or 1)
    rows = [
        {name: column[case] for name, column in columns.items()} | model | {"linear_rms": linear["rms"]}
        for case, (model, linear) in enumerate(zip(scores["model"], scores["linear"], strict=True))
    ]
    overall = {name: _pooled(each) for name, each in scores.items()}
    metrics = {"fields": {rom.field.name: overall["model"]}, "linear": {rom.field.name: overall["linear"]}}
    write_json(output / "metrics.json", metrics | {"baseline": baseline_name, "free_stream": config.free_stream})
    write_table(table, rows)
    return _page(output, rom, rows, overall, baseline_name, unit_label(config.free_stream))


@contextmanager
def _baseline(rom: Rom, training: Source | None) -> Iterator[tuple[Baseline, str]]:
    if training is None:
        log.warning("The model's own snapshots were not found. To interpolate them, name their CSV with training=...")
        linear = Regressor("linear", rom.space, rom.regressor.x, rom.pod.coefficients, {})
        yield lambda values: rom.reconstruct(linear(rom.space.unit(values[None])))[0], f"{LINEAR} of the kept modes"
        return
    with open_snapshots(training) as listed:
        snapshots = distinct(listed, rom.space)
        fitted, found = ({*map(tuple, x.round(9))} for x in (rom.regressor.x, rom.space.unit(snapshots.values)))
        require(
            fitted == found and snapshots.field.shape == rom.field.shape,
            f"{training.cases} does not list the snapshots that the model was fitted to. Give those with training=...",
        )
        yield lambda values: between_snapshots(snapshots, rom.space, values), LINEAR


def _score(rom: Rom, cases: Snapshots, baseline: Baseline, free_stream: float | None) -> dict[str, list[dict]]:
    scores = defaultdict(list)
    for case, values in enumerate(progress(cases.values, "Evaluating")):
        true = cases.read(case).astype(float)
        require_finite(bool(np.isfinite(true).all()), cases.names[case])
        for name, predicted in {"model": _predict(rom, values), "linear": baseline(values)}.items():
            error = true - predicted
            scores[name].append(
                paper_errors(error, free_stream)
                | {
                    "mae": float(abs(error).mean()),
                    "rel_l1": _ratio(abs(error).sum(), abs(true).sum()),
                    "rel_l2": _ratio(np.linalg.norm(error), np.linalg.norm(true)),
                }
            )
    return scores


def _predict(rom: Rom, values: np.ndarray) -> np.ndarray:
    return rom.reconstruct(rom.regressor(rom.space.unit(values[None])))[0]


def _ratio(error: np.floating, size: np.floating) -> float | None:
    return float(error / size) if size else None


def _pooled(scores: list[dict]) -> dict[str, float | None]:
    """The largest of the maxima, the RMS of the RMS errors, and the mean of each other measure."""
    columns = {name: [case[name] for case in scores if case[name] is not None] for name in scores[0]}
    means = {name: float(np.mean(values)) if values else None for name, values in columns.items()}
    return means | {"max": max(columns["max"]), "rms": float(np.mean(np.square(columns["rms"])) ** 0.5)}


def _write_error_field(folder: Path, rom: Rom, cases: Snapshots, case: int) -> None:
    if rom.mesh and rom.field.location:
        true, predicted = np.array(cases.read(case)), _predict(rom, cases.values[case])
        arrays = {"simulated": true, "predicted": predicted, "error": true - predicted}
        arrays["error_magnitude"] = np.linalg.norm(arrays["error"], axis=1)
        name = f"{case + 1}_{Path(cases.names[case]).stem}.vtu"
        write_grid(folder / name, with_arrays(rom.mesh(), rom.field.location, arrays))


def _page(output: Path, rom: Rom, rows: list[dict], overall: dict[str, dict], baseline: str, unit: str) -> Path:
    page, name = Page(output, f"Evaluation of the reduced-order model of {rom.field.name}"), rom.regressor.name
    verdict = (
        f"On {len(rows)} cases the RMS error{unit} is {overall['model']['rms']:.4g}; "
        f"that of {baseline} is {overall['linear']['rms']:.4g}."
    )
    if seen := sum(row["trained_on"] for row in rows):
        verdict += f" The model was fitted to {seen} of them, which flatters both."
    log.info(verdict)
    page.text(verdict)
    page.table(
        [{"model": name} | overall["model"], {"model": baseline} | overall["linear"]],
        f"max, rms and average are of the error{unit}; mae is in the field's units; rel_l1 and rel_l2 are fractions.",
    )
    page.heading("Cases")
    parameter = rom.space.names[rom.space.varied.argmax()]
    lines = {name: "rms", LINEAR: "linear_rms"} | ({"estimate": "estimated_rms"} if rom.validation else {})
    errors = {label: np.array([row[column] for row in rows]) for label, column in lines.items()}
    figure = figures.error_by_case(parameter, np.array([row[parameter] for row in rows]), errors, unit)
    page.figure("evaluation", figure, "The error on each case.")
    page.table(rows)
    return page.write()
