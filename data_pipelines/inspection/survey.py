"""Look at the first case of a data set, and draft the settings for all."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from data_pipelines.inspection.conditions import draft_conditions
from data_pipelines.inspection.contents import Contents, read_contents
from data_pipelines.inspection.draft import Draft
from data_pipelines.inspection.layout import Layout, find_layout
from data_pipelines.inspection.meshes import draft_meshes


@dataclass
class Survey:
    name: str
    layout: Layout
    files: list[Contents]
    answers: dict[str, Any]  # the settings that the user has given

    @classmethod
    def of(cls, path: Path, answers: dict[str, Any]) -> Self:
        path = path.expanduser().resolve()
        layout = find_layout(path, answers.get("cases"))
        name = path.stem if path.is_file() else path.name
        return cls(name, layout, [read_contents(file) for file in layout.meshes()], answers)

    def listing(self) -> str:
        names = list(self.layout.cases)
        lines = [f"{self.layout.source} holds {len(names)} case{'s' * (len(names) > 1)}. In {names[0]}:"]
        for file in self.files:
            lines += ["", str(file.path.relative_to(self.layout.folder)), *(f"  {line}" for line in file.lines())]
        return "\n".join(lines)

    def draft(self) -> Draft:
        draft = Draft(self.answers)
        draft.set("name", self.name)
        draft.set("source", str(self.layout.source))
        draft.set("cases", self.layout.patterns)
        draft_meshes(draft, self.layout, self.files)
        draft_conditions(draft, self.layout)
        return draft
