"""The training step, as Lightning runs it."""

import copy
from dataclasses import asdict
from operator import attrgetter
from typing import Any

import torch
from lightning.pytorch import LightningModule
from torch import Tensor

from abupt.batch import Batch
from abupt.config import OptimizerConfig
from abupt.scaling import Scaling
from abupt.setup import Setup
from abupt.training.adapting import adapt_in_low_rank
from abupt.training.optimizer import LionMuon, schedule

EMA_WARMUP = 20  # early on, the average spans about the last twentieth of the steps so far


class Training(LightningModule):
    """A model and the moving average of its weights, which is the one that is validated and saved."""

    loss_weights: Tensor

    def __init__(
        self,
        setup: Setup,
        config: OptimizerConfig,
        steps: int,
        dtype: torch.dtype,
        compile: str | None,
        weights: dict[str, Tensor] | None = None,
    ) -> None:
        super().__init__()
        self.model_setup, self.config, self.steps = setup, config, steps
        self.model = setup.build(dtype)
        if weights:
            self.model.load_state_dict(weights)
        self.average = copy.deepcopy(self.model).requires_grad_(False)
        if config.rank:
            adapt_in_low_rank(self.model, config.rank)
        # Read by name, a weight includes any low-rank change, so that the average is an ordinary model.
        self.weights_of = attrgetter(*dict(self.average.named_parameters()))
        self.register_buffer("loss_weights", loss_weights(setup.scaling), persistent=False)
        if compile:
            self.model.compile(mode=compile, fullgraph=True, dynamic=False)  # in place: checkpoints keep their keys

    def training_step(self, batch: Batch) -> Tensor:
        loss = self.loss(self.model, batch)
        # An infinite error still has a finite slope. This spoils the gradient too, so that every rank skips the step.
        return loss * (1 + 0 * loss.detach())

    def validation_step(self, batch: Batch) -> Tensor:
        return self.loss(self.average, batch)

    def loss(self, model: torch.nn.Module, batch: Batch) -> Tensor:
        errors = (model(batch.inputs, batch.queries) - batch.targets).abs()
        return (errors.mean(dim=(0, 2)) * self.loss_weights).sum()

    def configure_optimizers(self) -> Any:
        optimizer = LionMuon(self.model, self.config)
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: schedule(step, self.steps, self.config))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        # At a fixed rate of 1e-4, a short run's average would still be mostly its initial weights.
        rate = max(self.config.ema_rate, EMA_WARMUP / (EMA_WARMUP + self.global_step))
        super().optimizer_step(*args, **kwargs)
        with torch.no_grad():
            torch._foreach_lerp_(self.weights_of(self.average), self.weights_of(self.model), rate)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["setup"] = asdict(self.model_setup)


def loss_weights(scaling: Scaling) -> Tensor:
    """(g, components), such that the loss is the sum of the fields' mean absolute errors."""
    weights = torch.zeros(len(scaling.fields), scaling.components)
    for row, branch in zip(weights, scaling.fields, strict=True):
        for _, columns in scaling.columns(branch):
            row[columns] = 1 / (columns.stop - columns.start)
    return weights
