"""The plot of a polar."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from data_pipelines.files import atomic

MOST_LABELS = 12


def plot_polar(rows: Sequence[dict[str, Any]], conditions: Sequence[str], path: Path) -> None:
    """Draw the coefficients against the condition that varies most, if any geometry was run at several values."""
    if not conditions:
        return
    swept = max(conditions, key=lambda name: len({row[name] for row in rows}))
    curves = defaultdict(list)
    for row in sorted(rows, key=lambda row: row[swept]):
        others = [f"{name}={row[name]:g}" for name in conditions if name != swept]
        curves[", ".join([row["geometry"], *others])].append(row)
    if all(len(curve) == 1 for curve in curves.values()):
        return
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    for axes, (x, y) in zip(figure.subplots(1, 3), [(swept, "cl"), (swept, "cd"), ("cd", "cl")], strict=True):
        for curve in curves.values():
            axes.plot([row[x] for row in curve], [row[y] for row in curve], "o-")
        axes.set(xlabel=x, ylabel=y)
        axes.grid(alpha=0.3)
    labels = [label[-60:] for label in curves][:MOST_LABELS]
    for text in figure.legend(axes.lines[:MOST_LABELS], labels, loc="outside lower center", ncols=2).texts:
        text.set_parse_math(False)  # a file's name is not a formula
    with atomic(path) as draft:
        figure.savefig(draft, dpi=130)
