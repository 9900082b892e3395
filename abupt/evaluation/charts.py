"""Figures of many cases: forces against the truth, and the course of training."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from abupt.evaluation.metrics import Score, by_family, compare_forces
from abupt.trust.intervals import Intervals

MOST_FAMILIES = 8  # that get a colour of their own


def parity(scores: Sequence[Score]) -> Figure:
    """Predicted against true drag and lift, a colour for each family."""
    groups = by_family(scores)
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    for axes, force in zip(figure.subplots(1, 2), ("drag", "lift"), strict=True):
        for group in groups.values() if len(groups) <= MOST_FAMILIES else [scores]:
            axes.scatter([s.facts.forces[force] for s in group], [s.forces[force] for s in group], s=28, zorder=3)
        _frame(axes, force, compare_forces(scores, "forces")[force]["r2"])
    if 1 < len(groups) <= MOST_FAMILIES:
        for text in figure.legend(axes.collections, list(groups), loc="outside lower center", ncols=2).texts:
            text.set_parse_math(False)  # a folder's name is not a formula
    return figure


def geometry_against_mesh(scores: Sequence[Score]) -> Figure:
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    for axes, force in zip(figure.subplots(1, 2), ("drag", "lift"), strict=True):
        true = [score.facts.forces[force] for score in scores]
        axes.plot(true, [s.forces[force] for s in scores], "o", fillstyle="none", ms=9, label="on the CFD mesh")
        axes.plot(true, [s.geometry_forces[force] for s in scores], "x", label="on the geometry file")
        _frame(axes, force, compare_forces(scores, "geometry_forces")[force]["r2"])
    axes.legend()
    return figure


def calibration(intervals: Intervals, scores: Sequence[Score]) -> Figure:
    """Each case's error, with its interval about it. An interval that crosses zero holds the truth."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    bounds = [
        intervals.around(**s.geometry_forces, dynamic_pressure=s.facts.freestream.dynamic_pressure) for s in scores
    ]
    for axes, force in zip(figure.subplots(1, 2), ("drag", "lift"), strict=True):
        true = np.array([score.facts.forces[force] for score in scores])
        low, high = (np.array([bound[f"{force}_{end}"] for bound in bounds]) - true for end in ("low", "high"))
        axes.errorbar(true, (low + high) / 2, (high - low) / 2, fmt="o")
        axes.axhline(0, color="0.6", linewidth=1)
        title = f"{force.capitalize()}: {np.sum(low * high <= 0)} of {len(true)} hold the truth"
        axes.set(xlabel="CFD, N", ylabel="predicted minus CFD, N", title=title)
        axes.ticklabel_format(scilimits=(-3, 4), useMathText=True)
    return figure


def training_curves(path: Path) -> Figure:
    history = np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True))
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    axes = figure.subplots(subplot_kw={"xlabel": "step", "ylabel": "loss", "yscale": "log"})
    runs = np.array_split(history, min(200, len(history)))
    axes.plot([run["step"].mean() for run in runs], [np.median(run["loss"]) for run in runs], label="training")
    validated = history[np.isfinite(history["validation_loss"])]
    axes.plot(validated["step"], validated["validation_loss"], "o-", label="validation, averaged weights")
    axes.grid(alpha=0.3, which="both")
    axes.legend()
    return figure


def _frame(axes: Axes, force: str, r2: float | None) -> None:
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    span = limits.min(), limits.max()
    axes.plot(span, span, color="0.6", linewidth=1, zorder=1)
    title = force.capitalize() + ("" if r2 is None else f", R² = {r2:.3f}")
    axes.set(xlim=span, ylim=span, aspect=1, xlabel="CFD, N", ylabel="predicted, N", title=title)
    axes.ticklabel_format(scilimits=(-3, 4), useMathText=True)
    axes.grid(alpha=0.3)
