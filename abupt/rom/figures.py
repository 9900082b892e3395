"""The figures of the reports."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from abupt.rom.mesh import Mesh, with_arrays
from abupt.rom.pod import Pod
from abupt.rom.scores import LINEAR

ENERGY_LABELS = {"singular_values": "singular values", "squares": "squared singular values"}
REFERENCES: dict[str, dict] = {
    LINEAR: {"c": "0.3", "lw": 1, "ls": "--"},
    "projection": {"c": "0.3", "lw": 1, "ls": ":"},
}
MAX_DOTS = 50_000


def spectrum(pod: Pod, labels: Sequence[str], energy_of: str) -> Figure:
    figure, (left, right) = _panels(1, 2, 4.6, 3.2)
    for label, values, energy in zip(labels, pod.singular_values, pod.cumulative_energy(energy_of), strict=True):
        modes = np.arange(1, len(values) + 1)
        left.plot(modes, np.where(values > 0, values, np.nan), label=_plain(label))
        right.plot(modes, 100 * energy)
    left.set(ylabel="singular value", yscale="log" if pod.singular_values.any() else "linear")
    right.set(ylabel=f"sum of {ENERGY_LABELS[energy_of]}, %")
    for axes in (left, right):
        axes.set_xlabel("modes")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    left.legend()
    return figure


def error_by_case(axis: str, places: np.ndarray, errors: Mapping[str, np.ndarray], unit: str) -> Figure:
    figure, (axes,) = _panels(1, 1, 9.2, 3.2)
    order = places.argsort()
    for label, values in errors.items():
        axes.plot(places[order], values[order], label=label, marker=".", **REFERENCES.get(label, {}))
    axes.set(xlabel=_plain(axis), ylabel=f"RMS error{unit}", ylim=(0, None))
    axes.legend()
    return figure


def error_by_energy(rows: Sequence[Mapping], unit: str) -> Figure:
    """A row of panels for each component, a column for each measure, and a line for each model."""
    components, models = (list(dict.fromkeys(row[key] for row in rows)) for key in ("component", "model"))
    figure, panels = _panels(len(components), 3, 3.3, 2.6)
    for i, axes in enumerate(panels):
        component, measure = components[i // 3], ("max", "rms", "average")[i % 3]
        for model in models:
            line = [row for row in rows if row["component"] == component and row["model"] == model]
            style = REFERENCES.get(model, {"marker": "."})
            axes.plot([100 * row["energy"] for row in line], [row[measure] for row in line], label=model, **style)
        axes.set(xlabel="retained energy, %", title=f"{_plain(component)}: {measure} error{unit}")
        if measure == "rms" and any(row["rms"] for row in rows if row["component"] == component):
            smallest = min(row["rms"] for row in rows if row["component"] == component and row["model"] != "projection")
            axes.set(yscale="log", ylim=(smallest / 2 or None, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def pictures(fields: Mapping[str, np.ndarray], mesh: Mesh | None, location: str | None) -> Figure:
    """Scalar fields seen along the mesh's thinnest axis; a volume is cut where they vary most. No mesh gives lines."""
    figure, panels = _panels(-(-len(fields) // 3), 3, 3.3, 2.9)
    for axes in panels[len(fields) :]:
        axes.remove()
    if mesh is None or location is None:
        for axes, (title, values) in zip(panels, fields.items(), strict=False):
            shown = np.arange(len(values))[:: len(values) // MAX_DOTS + 1]
            axes.plot(shown, values[shown], linewidth=0.8)
            axes.set(title=title, xlabel="index")
        return figure

    view = with_arrays(mesh, location, dict(fields))
    normal = np.ptp(view.points, axis=0).argmin()
    across = [axis for axis in range(3) if axis != normal]
    if view.max_cell_dimensionality == 3:
        places = view.points if location == "points" else view.cell_centers().points
        activity = sum((values - np.median(values)) ** 2 / (values.var() or 1) for values in fields.values()) + 1e-30
        origin = np.average(places, axis=0, weights=activity)
        view = view.slice(np.eye(3)[normal], origin=origin)
        figure.suptitle(f"{'xyz'[normal]} = {origin[normal]:.3g}", size="medium")
    view = view.cell_data_to_point_data().extract_surface(algorithm=None).triangulate(pass_verts=True, pass_lines=True)
    x, y = view.points[:, across].T
    for axes, title in zip(panels, fields, strict=False):
        values = view.point_data[title]
        limit = np.percentile(abs(values), 99.5) or 1
        colours: dict = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
        if view.faces.size:
            triangles = view.regular_faces[view.points[view.regular_faces, normal].mean(1).argsort()]  # far side first
            drawn: ScalarMappable = axes.tripcolor(x, y, values, triangles=triangles, shading="gouraud", **colours)
        else:
            drawn = axes.scatter(x, y, c=values, s=6, **colours)
        figure.colorbar(drawn, shrink=0.8)
        axes.set(title=title, aspect="equal", facecolor="0.4", xlabel="xyz"[across[0]], ylabel="xyz"[across[1]])
        axes.grid(False)
        axes.margins(0)
    return figure


def _panels(rows: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    figure = Figure((columns * width, rows * height + 0.3), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in panels:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _plain(text: str) -> str:
    """Keep matplotlib from reading a user's name as mathematics."""
    return text.replace("$", r"\$")
