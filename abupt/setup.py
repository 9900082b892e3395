"""Everything about a model but its weights."""

import hashlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from abupt.config import ModelConfig, PointsConfig, TrainConfig
from abupt.envelope import Envelope
from abupt.model_file import write_model
from abupt.models.abupt import ABUPT
from abupt.scaling import Scaling
from abupt.trust.intervals import Calibration
from abupt.trust.likeness import Likeness, describe
from data_pipelines.case import Facts
from data_pipelines.errors import require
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
    likeness: Likeness
    seen: list[str]  # a digest of every case that the weights have learned from, in this run or an earlier one
    calibration: Calibration = field(default_factory=dict)  # filled in once training has ended

    @classmethod
    def of(cls, config: TrainConfig, store: Store, splits: Splits) -> Self:
        shuffled = sorted(splits["train"], key=lambda name: hashlib.sha256(name.encode()).digest())
        splits = splits | {"train": sorted(shuffled[: config.trainer.cases])}  # a smaller set is part of a larger one
        cases = [store.facts(name) for name in splits["train"]]
        envelope = Envelope.of(cases, config.dataset, store)
        shapes = [describe(store.tables(case.name, ["geometry"])["geometry"], np.array(case.body)) for case in cases]
        return cls(
            config.model,
            config.anchors,
            config.points,
            Scaling.of(cases, config.points.box, config.points.extent, envelope.conditions),
            envelope,
            asdict(config.dataset) | {"source": None, "store": None},
            splits,
            Likeness.of(shapes),
            [digest(case) for case in cases],
        )

    def starting_from(self, earlier: "Setup", store: Store) -> Self:
        """This setup with the scaling of a trained model, and with no case held out that the model has seen."""
        for what, theirs, ours in (
            ("model settings", asdict(earlier.model), asdict(self.model)),
            ("anchors", earlier.anchors, self.anchors),
            ("fields", earlier.scaling.widths, self.scaling.widths),
            ("conditions", sorted(earlier.scaling.conditions), sorted(self.scaling.conditions)),
        ):
            require(theirs == ours, f"The init model's {what} are {theirs}, not {ours}. Match them, or drop init.")
        seen = {*earlier.seen, *self.seen}
        held_out = {
            split: [name for name in self.splits[split] if digest(store.facts(name)) not in earlier.seen]
            for split in ("validation", "test")
        }
        require(all(held_out.values()), "The init model has seen a whole held-out split. Change dataset.split_seed.")
        return replace(self, scaling=earlier.scaling, splits=self.splits | held_out, seen=sorted(seen))

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        parts = {
            "model": ModelConfig,
            "points": PointsConfig,
            "scaling": Scaling,
            "envelope": Envelope,
            "likeness": Likeness,
        }
        return cls(**content | {name: part(**content[name]) for name, part in parts.items()})

    @property
    def branches(self) -> list[str]:
        return list(self.scaling.fields)

    def build(self, dtype: torch.dtype = torch.float32) -> ABUPT:
        return ABUPT(
            branches=len(self.branches),
            components=self.scaling.components,
            conditions=len(self.scaling.conditions),
            dtype=dtype,
            **asdict(self.model),
        )

    def save(self, model: torch.nn.Module, path: Path) -> None:
        weights = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
        write_model(path, KIND, asdict(self), weights)


def digest(case: Facts) -> str:
    """Equal for the same simulation, under whatever name."""
    return hashlib.sha256(f"{case.shape}{case.forces['drag']:.5g}".encode()).hexdigest()[:16]
