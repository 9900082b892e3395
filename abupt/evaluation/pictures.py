"""Figures of single cases, a row for each: true, predicted and error."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation

from abupt.evaluation.views import WING_STATIONS, CaseView

type Views = Mapping[str, CaseView]


def surface_pressure(views: Views) -> Figure:
    def draw(axes: Axes, _: int, values: np.ndarray, **colours: Any) -> Any:
        return axes.imshow(values, origin="lower", **colours)

    return _compare(views, [view.surface_pressure() for view in views.values()], draw, "gauge pressure", "Pa")


def speed_slices(views: Views) -> Figure | None:
    planes = [view.station(0.5 * view.is_wing) for view in views.values()]
    slices = [view.speed_slice(y) for view, y in zip(views.values(), planes, strict=True)]
    outlines = [view.section(y)[0] for view, y in zip(views.values(), planes, strict=True)]
    if any(len(np.unique(points, axis=0)) < 10 for points, _, _ in slices):
        return None

    def draw(axes: Axes, row: int, values: np.ndarray, **colours: Any) -> Any:
        points, _, window = slices[row]
        colours["shading"] = "gouraud"
        image = axes.tripcolor(Triangulation(*points.T), values, **colours)
        _cover(axes, outlines[row])
        axes.set(xlim=window[:, 0], ylim=window[:, 1], aspect=1)
        return image

    return _compare(views, [speeds for _, speeds, _ in slices], draw, "speed", "m/s")


def pressure_profiles(views: Views) -> Figure:
    is_wing = next(iter(views.values())).is_wing
    stations = WING_STATIONS if is_wing else (0.0,)
    figure = Figure(figsize=(11, 0.8 + 2.4 * len(views)), layout="constrained")
    grid = figure.subplots(len(views), len(stations), sharex=True, sharey=True, squeeze=False)
    for row, (label, view) in zip(grid, views.items(), strict=True):
        for axes, station in zip(row, stations, strict=True):
            chord, (true, predicted), upper = view.pressure_profile(view.station(station))
            axes.plot(chord, true, "o", color="0.25", markersize=3.5, fillstyle="none", mew=0.7, label="CFD")
            for side, name in ((upper, "upper"), (~upper, "lower")):
                axes.plot(chord[side], predicted[side], linewidth=1.4, label=f"predicted, {name} side")
            axes.grid(alpha=0.3)
        row[0].set_ylabel(f"{label}\nCp")
    for top, bottom, station in zip(grid[0], grid[-1], stations, strict=True):
        top.set_title(f"{station:.0%} of the half-span" if is_wing else "Centre line")
        bottom.set_xlabel("share of the chord" if is_wing else "share of the length")
    axes.invert_yaxis()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _compare(views: Views, pairs: Sequence[np.ndarray], draw: Callable[..., Any], quantity: str, unit: str) -> Figure:
    """All rows share their colour scales, which leave out the most extreme hundredth."""
    true, predicted = np.concatenate([pair.reshape(2, -1) for pair in pairs], axis=1)
    field = {"cmap": "viridis", "norm": Normalize(*np.nanpercentile(true, [0.5, 99.5]))}
    error = {"cmap": "RdBu_r", "norm": CenteredNorm(halfrange=np.nanpercentile(np.abs(predicted - true), 99))}
    figure = Figure(figsize=(11, 1 + 1.75 * len(views)), layout="constrained")
    style = {"xticks": [], "yticks": [], "facecolor": "0.86"}
    grid = figure.subplots(len(views), 3, squeeze=False, subplot_kw=style)
    for index, (row, label, (true, predicted)) in enumerate(zip(grid, views, pairs, strict=True)):
        panels = zip(row, (true, predicted, predicted - true), (field, field, error), strict=True)
        images = [draw(axes, index, values, **colours) for axes, values, colours in panels]
        row[0].set_ylabel(label)
    for axes, title in zip(grid[0], ("CFD", "Predicted", "Error"), strict=True):
        axes.set_title(title)
    figure.colorbar(images[0], ax=grid[:, :2], location="bottom", aspect=50, shrink=0.8, label=f"{quantity}, {unit}")
    figure.colorbar(images[2], ax=grid[:, 2], location="bottom", aspect=25, shrink=0.8, label=f"error, {unit}")
    return figure


def _cover(axes: Axes, outline: np.ndarray) -> None:
    """Hide the inside of a section: fill between its successive crossings of many upright lines."""
    if not len(outline):
        return
    (x0, z0), (x1, z1) = outline.transpose(1, 2, 0)
    strokes = []
    for x in np.linspace(x0.min(), x0.max(), 400):
        crossed = (x0 <= x) != (x1 <= x)
        z = np.sort(z0[crossed] + (z1 - z0)[crossed] * (x - x0[crossed]) / (x1 - x0)[crossed])
        strokes += [[(x, low), (x, high)] for low, high in zip(z[::2], z[1::2], strict=False)]
    axes.add_collection(LineCollection(strokes, colors="0.86", linewidths=0.8))
    axes.add_collection(LineCollection(list(outline), colors="0.2", linewidths=0.5))
