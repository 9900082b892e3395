"""Everything about a model but its weights."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import torch

from abupt.config import ModelConfig, PointsConfig, TrainConfig
from abupt.envelope import Envelope
from abupt.model_file import write_model
from abupt.models.abupt import ABUPT
from abupt.scaling import Scaling
from data_pipelines.splits import Splits
from data_pipelines.store import Store

KIND = "neural surrogate"


@dataclass
class Setup:
    model: ModelConfig
    anchors: str
    points: PointsConfig
    scaling: Scaling
    envelope: Envelope
    dataset: dict[str, Any]  # the data set's facts, without the paths of the machine that trained
    splits: Splits

    @classmethod
    def of(cls, config: TrainConfig, store: Store, splits: Splits) -> Self:
        shuffled = sorted(splits["train"], key=lambda name: hashlib.sha256(name.encode()).digest())
        splits = splits | {"train": sorted(shuffled[: config.trainer.cases])}  # a smaller set is part of a larger one
        cases = [store.facts(name) for name in splits["train"]]
        return cls(
            config.model,
            config.anchors,
            config.points,
            Scaling.of(cases, config.points.box, config.points.extent),
            Envelope.of(cases, config.dataset, store),
            asdict(config.dataset) | {"source": None, "store": None},
            splits,
        )

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        parts = {"model": ModelConfig, "points": PointsConfig, "scaling": Scaling, "envelope": Envelope}
        return cls(**content | {name: part(**content[name]) for name, part in parts.items()})

    @property
    def branches(self) -> list[str]:
        return list(self.scaling.fields)

    def build(self, dtype: torch.dtype = torch.float32) -> ABUPT:
        return ABUPT(
            branches=len(self.branches),
            components=self.scaling.components,
            conditions=len(self.envelope.conditions),
            dtype=dtype,
            **asdict(self.model),
        )

    def save(self, model: torch.nn.Module, path: Path) -> None:
        weights = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
        write_model(path, KIND, asdict(self), weights)
