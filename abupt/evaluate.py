"""The `evaluate` command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from abupt.cli import checked, command
from abupt.config import check_choice, check_hardware
from data_pipelines.errors import require
from data_pipelines.spec import DatasetSpec
lazy from abupt import ranks
lazy from abupt.evaluation.run import describe, evaluate
lazy from abupt.network import Network
lazy from abupt.training.folder import RunFolder
lazy from data_pipelines.prepare import prepare


@dataclass
class EvaluateConfig:
    checkpoint: Path
    dataset: dict[str, Any]
    split: str
    output: Path | None
    report: bool
    device: str
    precision: str

    def __post_init__(self) -> None:
        check_choice("split", self.split, ("test", "validation", "train", "all"))
        check_hardware("", self)


@command("evaluate", EvaluateConfig)
def main(config: EvaluateConfig) -> None:
    """Score a trained surrogate: field errors in physical units, and drag and lift.

    abupt evaluate checkpoint=runs/wing
    abupt evaluate checkpoint=runs/wing dataset.source=other_cases split=all output=out
    """
    ranks.join(config.device)
    network = Network.load(config.checkpoint, config.device, config.precision)
    run = RunFolder.holding(config.checkpoint)
    store, splits = prepare(_dataset(config.dataset, network.setup.dataset, run))
    present = sorted(name for names in splits.values() for name in names)
    # Where the run's own cases are present its own split holds, so that no training case is scored as unseen.
    own = [name for name in network.setup.splits.get(config.split, []) if name in present]
    names = present if config.split == "all" else own or splits[config.split]
    require(names, f"{store.path} has no {config.split} case. Set split=all.")
    is_own_test = config.split == "test" and not config.dataset
    output = config.output or run.path / (
        "evaluation" if is_own_test else f"evaluation-{store.path.name}-{config.split}"
    )
    metrics = evaluate(network, store, names, output, config.report, run.metrics)
    ranks.on_first(lambda: print(f"{describe(metrics)}\n\nWritten to {output}"))


def _dataset(given: dict[str, Any], trained_on: dict[str, Any], run: RunFolder) -> DatasetSpec:
    """A whole data set if one was chosen, or else the run's own with the given changes."""
    if "name" in given and "surface" in given:
        return checked(DatasetSpec, given)
    if "source" not in given and "store" not in given:
        require(run.config.exists(), f"{run.config} is not there to say where the cases are. Give dataset.source.")
        trained_on = yaml.safe_load(run.config.read_text())["dataset"]
    return checked(DatasetSpec, trained_on, given)


if __name__ == "__main__":
    main()
