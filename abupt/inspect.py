"""The `inspect` command."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abupt.cli import command
from data_pipelines.errors import require
from data_pipelines.files import atomic
lazy from data_pipelines.inspection.survey import Survey


@dataclass
class InspectConfig:
    path: Path
    output: Path | None
    dataset: dict[str, Any]


@command("inspect", InspectConfig, positional="path")
def main(config: InspectConfig) -> None:
    """List the files, patches and arrays of CFD results, and write a data-set YAML for you to confirm.

    abupt inspect my_cases
    abupt inspect my_cases dataset.freestream.speed=30 dataset.surface.patches=[car]
    """
    survey = Survey.of(config.path, config.dataset)
    print(survey.listing(), end="\n\n", flush=True)
    draft, output = survey.draft(), config.output or Path(f"{survey.name}.yaml")
    require(output.suffix in (".yaml", ".yml"), f"output={output} is not a YAML file. End its name with .yaml.")
    text = draft.as_yaml()
    if output.exists() and output.read_bytes() != text.encode():
        kept = f"{output} is there already, and is kept as it is. For a new one, delete it or give output=OTHER.yaml."
        require(not config.dataset, kept)
        print(kept)
        return
    with atomic(output) as file:
        file.write_text(text, "utf-8")
    questions = "".join(f"  {key}: {question}\n" for key, question in draft.questions().items())
    task = f"and answer what is marked ???:\n\n{questions}\nThen" if questions else "then"
    print(f"Wrote {output}. Read it through, {task} run: abupt train {shlex.quote(f'dataset={output}')}")


if __name__ == "__main__":
    main()
