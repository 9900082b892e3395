"""The `prepare` command."""

from dataclasses import dataclass

from abupt.cli import command
from data_pipelines.spec import DatasetSpec
lazy from data_pipelines.prepare import prepare
lazy from data_pipelines.summary import summarize


@dataclass
class PrepareConfig:
    dataset: DatasetSpec


@command("prepare", PrepareConfig)
def main(config: PrepareConfig) -> None:
    """Convert a data set into a store. Training does this by itself; run it apart to keep a GPU from waiting.

    abupt prepare dataset=shift_wing_m085 dataset.source=my_copy dataset.store=stores/wing
    """
    print(summarize(*prepare(config.dataset, quiet=True)))


if __name__ == "__main__":
    main()
