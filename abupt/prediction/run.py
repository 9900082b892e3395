"""A batch of predictions, from the command's settings to the files in its output folder."""

import itertools
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pyvista as pv

from abupt.prediction.conditions import check_conditions
from abupt.prediction.design import Design
from abupt.prediction.jobs import Job, find_files, jobs_for, jobs_in
from abupt.prediction.polar import plot_polar
from abupt.prediction.settings import PredictConfig
from abupt.prediction.volumes import read_points, write_volumes
from abupt.surrogate import DESIGN_OPTIONS, Surrogate, load
from data_pipelines.errors import InputError, require
from data_pipelines.files import atomic
from data_pipelines.progress import progress
from data_pipelines.tables import write_table

type Row = dict[str, Any]
type Points = np.ndarray | pv.DataSet | None


def predict(config: PredictConfig) -> list[Row]:
    """Write and return the rows of forces.csv. A geometry that fails has an `error` in place of its forces."""
    surrogate = load(config.checkpoint, config.device, config.precision)
    require("volume" in surrogate.setup.branches or not config.volume.wanted, "This model has no volume fields.")
    points = read_points(config.volume.points) if config.volume.points else None
    jobs = _plan(config, surrogate)
    shapes: dict[str, np.ndarray] = {}
    rows = list(progress(_rows(surrogate, jobs, config, points, shapes), "predicting", total=len(jobs)))
    if done := [row for row in rows if "error" not in row]:  # a batch that failed whole replaces no earlier results
        ranks = dict(zip(shapes, surrogate.setup.likeness.worth_simulating(list(shapes.values())), strict=True))
        for row in done:
            row["simulate_next"] = ranks[row["geometry"]]
        columns = dict.fromkeys([*done[0], "error"])
        write_table(config.output / "forces.csv", [columns | row for row in rows])
        plot_polar(done, list(surrogate.conditions), config.output / "polar.png")
    return rows


def _plan(config: PredictConfig, surrogate: Surrogate) -> list[Job]:
    if config.designs:
        jobs = jobs_in(config.designs, config.conditions, surrogate.conditions)
    else:
        files = find_files(config.geometry)
        jobs = jobs_for([files] if config.assemble else [[file] for file in files], config.conditions)
    for job in jobs:
        job.conditions = check_conditions(job.conditions, surrogate.conditions)[0]
    return jobs


def _rows(
    surrogate: Surrogate,
    jobs: list[Job],
    config: PredictConfig,
    points: Points,
    shapes: dict[str, np.ndarray],
) -> Iterator[Row]:
    """Also note the description of each geometry in `shapes`."""
    for files, group in itertools.groupby(jobs, lambda job: job.files):
        batch = list(group)
        try:
            design = surrogate.design(files, **{name: getattr(config, name) for name in DESIGN_OPTIONS})
        except (InputError, OSError) as error:
            yield from [_heading(job) | {"error": str(error)} for job in batch]
            continue
        shapes[_heading(batch[0])["geometry"]] = design.description
        yield from (_heading(job) | _predict(surrogate, design, job, config, points) for job in batch)


def _heading(job: Job) -> Row:
    return {"name": job.name, "geometry": " + ".join(map(str, job.files)), **job.conditions}


def _predict(surrogate: Surrogate, design: Design, job: Job, config: PredictConfig, points: Points) -> Row:
    """Write one job's VTK files, and return its figures."""
    references = {name: getattr(config, name) for name in ("reference_area", "reference_length", "moment_centre")}
    result = surrogate.predict(design, **references, **job.conditions)
    row = asdict(result.forces) | {"like_training": result.like_training, "novelty": design.novelty}
    if quantity := config.sensitivity:
        found = result.sensitivity(quantity, config.smoothing)
        result.surface.point_data.update(
            {f"{quantity}_sensitivity": found.normal, f"{quantity}_gradient": found.gradient}
        )
        row |= {f"d_{quantity}_d_{name}": slope for name, slope in found.conditions.items()}
        row["smoothing"] = found.smoothing
    if config.surface:
        with atomic(config.output / f"{job.name}_surface.vtp") as draft:
            result.surface.save(draft)
    write_volumes(result, config.volume, points, config.output / job.name)
    return row | {"warnings": "; ".join(result.warnings)}
