"""A study's figures: gathered from its runs, then written as a table and a chart."""

import csv
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from abupt.page import Page
from abupt.studies.plan import Plan, Run
from abupt.timing.cases import stand_in_store
from abupt.timing.measure import inference_seconds
from abupt.training.folder import RunFolder
from data_pipelines.errors import require
from data_pipelines.prepare import store_of
from data_pipelines.records import look_up
from data_pipelines.tables import write_table

type Results = dict[str, dict[str, list[float]]]  # by row and column: a value for each seed


def gather(plan: Plan) -> Results:
    results: Results = defaultdict(lambda: defaultdict(list))
    for run in plan.runs:
        for group, cases in _groups(run, plan.study.group_by).items():
            for column in plan.study.columns:
                results[", ".join(filter(None, [run.variant, group]))][column].append(_value(column, run, cases))
    return results


def time_decoding(plan: Plan) -> Results:
    results: Results = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        store = stand_in_store(Path(folder), 100_000, 100_000)
        for run in plan.runs:
            for count in plan.study.decode or []:
                results[f"{run.variant}, {count:,} points"]["seconds"].append(
                    inference_seconds(run.config, store, count)
                )
    return results


def write_results(plan: Plan, results: Results) -> list[dict[str, object]]:
    """Write table.csv and report.html, and return the rows of the page's table."""
    published = plan.study.published.get(plan.base.dataset.name, {})
    rows: list[dict[str, object]] = []
    shown: list[dict[str, object]] = []
    for label, columns in results.items():
        rows.append({"variant": label})
        shown.append({"variant": label})
        for (column, values), theirs in zip(columns.items(), published.get(label, [None] * len(columns)), strict=False):
            median, low, high = statistics.median(values), min(values), max(values)
            rows[-1] |= {column: median, f"{column}_min": low, f"{column}_max": high, f"{column}_published": theirs}
            beside = "" if theirs is None else f"; report {theirs:g}"
            shown[-1][column] = f"{median:.4g} ({low:.4g} to {high:.4g}{beside})"
    write_table(plan.output / "table.csv", rows)
    page = Page(plan.output, plan.study.title)
    page.table(
        shown, f"Median and range over {plan.study.seeds} seeds. The report's values are for its full data sets."
    )
    page.figure("study", _chart(results), "Dots are medians, and lines span the seeds.")
    page.write()
    return shown


def _groups(run: Run, by: str | None) -> dict[str, list[dict[str, str]]]:
    """The rows of the run's cases.csv, by family or by the value of a parameter."""
    groups, store = defaultdict(list), store_of(run.config.dataset)
    with (RunFolder(run.config.run_dir).evaluation / "cases.csv").open(encoding="utf-8") as file:
        for case in csv.DictReader(file):
            if by in (None, "family"):
                groups[case["family"] if by else ""].append(case)
            else:
                groups[f"{by} {look_up(str(by), store.facts(case['case']).parameters, case['case']):g}"].append(case)
    return groups


def _value(column: str, run: Run, cases: list[dict[str, str]]) -> float:
    """`hours`, the mean of a column of cases.csv, or the median relative error of one, as `drag_predicted_error`."""
    if column == "hours":
        checkpoint = torch.load(RunFolder(run.config.run_dir).checkpoint, "cpu", weights_only=True, mmap=True)
        return checkpoint["callbacks"]["Saving"]["seconds"] / 3600
    source = column.removesuffix("_error")
    require(source in cases[0], f"The study's column {column} is not known. cases.csv has: {', '.join(cases[0])}.")
    cases = [case for case in cases if case[source]]
    values = np.array([float(case[source]) for case in cases])
    if source == column:
        return float(values.mean())
    return float(np.median(np.abs(values / [float(case[f"{source.partition('_')[0]}_true"]) for case in cases] - 1)))


def _chart(results: Results) -> Figure:
    columns = list(next(iter(results.values())))
    figure = Figure(figsize=(3.5 + 1.9 * len(columns), 1.2 + 0.4 * len(results)), layout="constrained")
    panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    for axes, column in zip(panels, columns, strict=True):
        low, median, high = np.transpose([np.percentile(row[column], [0, 50, 100]) for row in results.values()])
        axes.errorbar(median, range(len(results)), xerr=[median - low, high - median], fmt="o")
        axes.set_xlim(0, 1.1 * high.max())
        axes.set_title(column.replace("_", " "), fontsize=9)
        axes.grid(alpha=0.3)
    panels[0].set_yticks(range(len(results)), list(results), parse_math=False)
    panels[0].set_ylim(len(results) - 0.5, -0.5)
    return figure
