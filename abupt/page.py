"""A report as one HTML file that opens without a server, a network or a display."""

import base64
import numbers
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

lazy import jinja2
lazy from matplotlib.figure import Figure

from data_pipelines.files import atomic

TEMPLATE = Path(__file__).with_name("page.html")


class Page:
    """Blocks in reading order, written to `folder`/report.html. All text is escaped.

    page = Page(folder, "Evaluation")
    page.table([{"case": "run_1", "drag": 412.3}])
    figure = Figure(layout="constrained")  # not pyplot, which wants a display and keeps every figure
    page.figure("drag", figure, "Predicted against simulated drag.")
    page.write()
    """

    def __init__(self, folder: Path, title: str) -> None:
        self.folder = folder
        self.title = title
        self.blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self.blocks.append({"kind": "heading", "text": text})

    def text(self, text: str) -> None:
        self.blocks.append({"kind": "text", "text": text})

    def table(self, rows: Iterable[Mapping[str, object]], caption: str = "") -> None:
        """A column for every key; floats show four significant digits."""
        rows = list(rows)
        columns = list(dict.fromkeys(key for row in rows for key in row))
        cells = [[_cell(row.get(column)) for column in columns] for row in rows]
        self.blocks.append({"kind": "table", "text": caption, "columns": columns, "rows": cells})

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """Embed `figure`, and save it as figures/`name`.png for slides and papers."""
        with atomic(self.folder / "figures" / f"{name}.png") as draft:
            figure.savefig(draft, dpi=130)
            png = base64.b64encode(draft.read_bytes()).decode()
        self.blocks.append({"kind": "figure", "text": caption, "png": png})

    def write(self) -> Path:
        template = jinja2.Template(TEMPLATE.read_text(), autoescape=True, trim_blocks=True, lstrip_blocks=True)
        path = self.folder / "report.html"
        with atomic(path) as draft:
            draft.write_text(template.render(title=self.title, blocks=self.blocks))
        return path


def _cell(value: object) -> str:
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return f"{value:,.0f}" if 1e3 <= abs(float(value)) < 1e9 else f"{value:.4g}"
    return "–" if value is None else str(value)
