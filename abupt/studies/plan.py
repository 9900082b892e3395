"""From a study's file and the command's overrides to the runs that it needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from yaml import YAMLError

from abupt.cli import CONF, checked, configure
from abupt.config import TrainConfig
from data_pipelines.errors import InputError, require
lazy from data_pipelines.prepare import store_of

SHIPPED = CONF / "study"
OWN_SETTINGS = ("seeds", "output", "slurm", "decode")  # every other override goes to the runs
MAX_RUNS = 10_000


@dataclass
class Study:
    title: str
    variants: dict[str, list[str]]  # the overrides of each, by its label
    columns: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)  # overrides that all variants share
    report_settings: list[str] | None = field(default_factory=list)  # added to the report's recipe; None forgoes it
    group_by: str | None = None  # "family", or a parameter of the cases
    decode: list[int] | None = None  # time so many points with untrained weights, and train nothing
    published: dict[str, Any] = field(default_factory=dict)  # by data set and row, a value for each column
    seeds: int = 5
    output: Path | None = None
    slurm: Path | None = None  # the folder of SLURM scripts to queue the runs with

    def __post_init__(self) -> None:
        require(self.columns or self.decode, "A study needs `columns` to compare, or `decode` to time. Add one.")
        require(0 < self.seeds * len(self.variants) <= MAX_RUNS, f"A study has 1 to {MAX_RUNS:,} runs. Change seeds.")


@dataclass
class Run:
    variant: str
    overrides: list[str]
    config: TrainConfig


@dataclass
class Plan:
    study: Study
    base: TrainConfig  # before any variant narrows the data set
    output: Path
    runs: list[Run]

    def within(self, cases: int) -> Plan:
        """Without the runs that ask for at least all `cases`, where another one is the same but for taking them all."""
        unlimited = {_but_for_cases(run) for run in self.runs if run.config.trainer.cases is None}
        runs = [r for r in self.runs if (r.config.trainer.cases or 0) < cases or _but_for_cases(r) not in unlimited]
        return replace(self, runs=runs)


def plan(name: str, overrides: Sequence[str]) -> Plan:
    """Check every run's settings, so that a mistake in the last one costs no training."""
    file = Path(name) if name.endswith((".yaml", ".yml")) else SHIPPED / f"{name}.yaml"
    require(file.is_file(), f"There is no study {name}. Give a YAML file, or one of: {', '.join(shipped())}.")
    own = [text for text in overrides if text.partition("=")[0] in OWN_SETTINGS]
    try:
        study = checked(Study, OmegaConf.load(file), OmegaConf.from_dotlist(own))
    except YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {error}") from None
    common = _with_report_recipe([*study.settings, *(text for text in overrides if text not in own)], study)
    base = configure("train", TrainConfig, common)
    output = study.output or Path("runs") / f"{file.stem}-{base.dataset.name}"
    common.append(f"dataset.store={store_of(base.dataset).path.resolve()}")  # one store, and so one split, for all

    runs = []
    for label, changes in study.variants.items():
        for seed in range(study.seeds):
            folder = output.resolve() / re.sub(r"[^\w-]+", "_", label) / f"seed{seed}"
            settings = [*common, *changes, f"seed={seed}", f"run_dir={folder}"]
            runs.append(Run(label, settings, configure("train", TrainConfig, settings)))
    require(len({run.config.run_dir for run in runs}) == len(runs), f"{file} has labels too alike. Rename one.")
    return Plan(study, base, output, runs)


def _but_for_cases(run: Run) -> tuple[str, ...]:
    return tuple(text for text in run.overrides if not text.startswith(("trainer.cases=", "run_dir=")))


def shipped() -> list[str]:
    return sorted(file.stem for file in SHIPPED.glob("*.yaml"))


def _with_report_recipe(overrides: list[str], study: Study) -> list[str]:
    """On the report's data sets, use its settings unless an experiment is named."""
    chosen = dict(text.partition("=")[::2] for text in overrides)
    body = re.match("shift_(suv|wing)", chosen.get("dataset", ""))
    if not body or "experiment" in chosen or study.report_settings is None:
        return overrides
    return [f"experiment=report_{body[1]}", *study.report_settings, *overrides]
