"""What happens between two steps: validating, keeping the best model, writing a checkpoint and stopping."""

import math
import time
from collections.abc import Callable
from typing import Any

from lightning.pytorch import Callback, Trainer

from abupt import ranks
from abupt.config import TrainerConfig
from abupt.training.folder import RunFolder
from abupt.training.history import History

FLUSH_SECONDS = 5


class Saving(Callback):
    """List it after `history`, which has to have seen the step.

    Validation runs from here and not in Lightning's loop, which would add one to every stop and could then choose
    another best model than an unbroken run does.
    """

    def __init__(
        self, folder: RunFolder, config: TrainerConfig, history: History, validate: Callable[[], float]
    ) -> None:
        self.folder, self.config, self.history, self.validate = folder, config, history, validate
        self.best = math.inf
        self.signal = 0
        self.earlier_seconds = 0.0  # of training, before this process took over

    def request_stop(self, signal: int) -> None:
        """Only take note: a signal arrives anywhere in a step."""
        self.signal = signal

    def on_train_start(self, *_: Any) -> None:
        self.started = self.saved = self.flushed = time.monotonic()

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, batch: Any, index: int) -> None:
        if (index + 1) % self.config.accumulate:
            return
        step, last, now = trainer.global_step, self.config.max_steps, time.monotonic()
        # Signals and clocks differ between the ranks, and they all have to act at the same step.
        stop, save, flush = ranks.highest(
            self.signal, now - self.saved >= 60 * self.config.save_minutes, now - self.flushed >= FLUSH_SECONDS
        )
        validate = step == last or step % max(1, last // self.config.validations) == 0
        if validate:
            self._keep_if_best(module)
        if validate or stop or save or flush:
            self.history.flush()
            self.flushed = now
        if validate or stop or save:  # last, so that a checkpoint is never ahead of the other files
            trainer.save_checkpoint(self.folder.checkpoint, weights_only=False)
            self.saved = now
        trainer.should_stop = bool(stop)

    def _keep_if_best(self, module: Any) -> None:
        loss = self.validate()
        self.history.note_validation(loss)
        if loss < self.best or self.best == math.inf:  # even a loss that is not finite leaves a model
            self.best = min(self.best, loss)
            ranks.on_first(lambda: module.model_setup.save(module.average, self.folder.model))

    def state_dict(self) -> dict[str, Any]:
        return {"best": self.best, "seconds": self.earlier_seconds + time.monotonic() - self.started}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.best, self.earlier_seconds = state["best"], state["seconds"]
