"""After each validation: the best model so far, and a checkpoint to resume from."""

import math
from collections.abc import Callable
from typing import Any

import torch
from lightning.pytorch import Callback, Trainer

from abupt.training.folder import RunFolder


class Saving(Callback):
    def __init__(self, folder: RunFolder, report: Callable[[float], None]) -> None:
        self.folder, self.report = folder, report
        self.best = math.inf
        self.losses: list[torch.Tensor] = []

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if trainer.global_step == trainer.max_steps:
            trainer.should_stop = True  # which makes Lightning validate, whatever the interval

    def on_validation_batch_end(self, trainer: Trainer, module: Any, loss: Any, *_: Any) -> None:
        self.losses.append(loss)

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        loss, self.losses = torch.stack(self.losses).mean().item(), []
        self.report(loss)
        if loss < self.best:
            self.best = loss
            module.model_setup.save(module.average, self.folder.model)
        trainer.save_checkpoint(self.folder.checkpoint, weights_only=False)

    def state_dict(self) -> dict[str, Any]:
        return {"best": self.best}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.best = state["best"]
