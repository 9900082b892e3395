"""The types and limits of the training settings. Their defaults and meanings are in conf/train.yaml."""

import json
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml

from data_pipelines.errors import require
from data_pipelines.spec import DatasetSpec


def as_yaml(settings: Any) -> str:
    """A dataclass of settings as plain YAML, with paths as text."""
    plain = json.loads(json.dumps(asdict(settings), default=str))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True)


def check_choice(setting: str, value: str, choices: tuple[str, ...]) -> None:
    require(value in choices, f"{setting}={value} is not known. Choose from: {', '.join(choices)}.")


def check_hardware(group: str, settings: Any) -> None:
    check_choice(f"{group}device", settings.device, ("auto", "cpu", "cuda"))
    check_choice(f"{group}precision", settings.precision, ("auto", "fp32", "bf16", "fp16"))


def check_positive(group: str, settings: object, *names: str) -> None:
    for name in names:
        require(getattr(settings, name) > 0, f"{group}{name} is {getattr(settings, name)}. Set it above zero.")


@dataclass
class ModelConfig:
    dim: int
    heads: int
    blocks: str
    condition_dim: int
    lowest_frequency: float
    wall_inputs: bool
    shared_weights: bool
    slices: int
    rotary_values: bool = False  # these three are absent from the first model files
    fan_in: bool = False
    query_blocks: int | None = None

    def __post_init__(self) -> None:
        check_positive("model.", self, "dim", "heads", "condition_dim", "lowest_frequency", "slices")
        require(
            re.fullmatch("[gsca]+|t+", self.blocks),
            f"model.blocks={self.blocks} needs g, s, c or a for each block, or t for all of them.",
        )
        require(
            self.query_blocks is None or self.query_blocks > 0,
            "model.query_blocks is not above zero. Raise it, or set it to null.",
        )
        require(
            self.dim % (2 * self.heads) == 0 and self.dim >= 8 * self.heads,
            f"model.dim={self.dim} does not give model.heads={self.heads} an even width of 8 or more. Change either.",
        )


@dataclass
class PointsConfig:
    anchors: int
    queries: int
    supernodes: int
    geometry: int
    neighbours: int
    radius: float
    volume_anchors: str
    box: str
    extent: float
    oversampling: int
    pitch: float

    def __post_init__(self) -> None:
        check_positive(
            "points.", self, "anchors", "queries", "supernodes", "neighbours", "radius", "extent", "oversampling"
        )
        check_choice("points.volume_anchors", self.volume_anchors, ("near_wall", "grid"))
        check_choice("points.box", self.box, ("body", "domain"))
        require(self.geometry >= self.supernodes, "points.geometry is below points.supernodes. Raise it.")

    def at_prediction(self) -> Self:
        """More anchors than in training, whose scatter then averages out."""
        counts = ("anchors", "supernodes", "geometry", "neighbours")  # the last keeps a supernode's reach
        return replace(self, **{name: getattr(self, name) * self.oversampling for name in counts})


@dataclass
class OptimizerConfig:
    lr: float
    muon_lr: float | None
    final_lr_ratio: float
    warmup: float
    weight_decay: float
    clip: float
    ema_rate: float
    rank: int | None = None

    def __post_init__(self) -> None:
        check_positive(
            "optimizer.",
            self,
            "lr",
            "clip",
            "ema_rate",
            *(name for name in ("muon_lr", "rank") if getattr(self, name) is not None),
        )
        for name in ("final_lr_ratio", "warmup", "weight_decay", "ema_rate"):
            require(0 <= getattr(self, name) <= 1, f"optimizer.{name} is {getattr(self, name)}. Set it from 0 to 1.")


@dataclass
class TrainerConfig:
    max_steps: int
    cases: int | None
    batch_size: int
    accumulate: int
    validations: int
    precision: str
    device: str
    compile: bool | None
    workers: int | None
    save_minutes: float
    copy_store: bool

    def __post_init__(self) -> None:
        check_positive("trainer.", self, "max_steps", "batch_size", "accumulate", "validations", "save_minutes")
        check_hardware("trainer.", self)
        require(self.cases is None or self.cases > 0, "trainer.cases is not above zero. Raise it, or set it to null.")
        require((self.workers or 0) >= 0, "trainer.workers is negative. Set it to 0 or more.")


@dataclass
class WandbConfig:
    mode: str
    project: str
    entity: str | None

    def __post_init__(self) -> None:
        check_choice("wandb.mode", self.mode, ("online", "offline"))


@dataclass
class TrainConfig:
    dataset: DatasetSpec
    size: dict[str, int]
    model: ModelConfig
    anchors: str
    points: PointsConfig
    optimizer: OptimizerConfig
    trainer: TrainerConfig
    init: Path | None
    report: bool
    seed: int
    run_dir: Path
    logger: str
    wandb: WandbConfig

    def __post_init__(self) -> None:
        require(len(self.size) == 3, "size holds dim, heads and depth, and nothing else.")
        require(0 < self.size["depth"] <= 12, "size.depth runs from 1 to 12. For more blocks, set model.blocks.")
        require(self.init or not self.optimizer.rank, "optimizer.rank is for fine-tuning. Add init=, or remove it.")
        check_choice("anchors", self.anchors, ("cad", "mesh"))
        require(
            self.anchors == "cad" or not self.model.query_blocks,
            "With anchors=mesh the loss is taken on the anchors, which model.query_blocks skips. Use anchors=cad.",
        )
        check_choice("logger", self.logger, ("csv", "wandb"))
        require(0 <= self.seed < 2**32, f"seed={self.seed} is out of range. Use 0 or a positive whole number.")
