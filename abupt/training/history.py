"""metrics.csv, with a row for every step, and what is shown meanwhile: progress, and steps that were skipped."""

import csv
import logging
import math
import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning.pytorch import Callback, LightningModule, Trainer

from abupt import ranks
from abupt.training.data import Batches
from data_pipelines.errors import require
from data_pipelines.files import atomic
from data_pipelines.progress import progress

log = logging.getLogger(__name__)
COLUMNS = ["step", "loss", "gradient_norm", "lr", "validation_loss"]
MOST_SKIPPED = 50  # steps in a row; float16 skips a few while its loss scale settles

type Row = dict[str, float]


def read_history(path: Path) -> Iterator[Row]:
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            yield {name: float(value) for name, value in row.items() if value}


def rewind_history(path: Path, step: int) -> None:
    """Keep the rows up to `step`, the checkpoint's: later steps are about to be taken again."""
    path.touch()
    with path.open() as earlier, atomic(path) as draft, draft.open("w") as file:
        file.write(",".join(COLUMNS) + "\n")
        file.writelines(islice(earlier, 1, step + 1))


class History(Callback):
    """Figures stay on the device until `flush`, so that no step waits for them. `listener` gets each written row."""

    def __init__(self, path: Path, batches: Batches, listener: Callable[[Row], None]) -> None:
        self.path, self.batches, self.listener = path, batches, listener
        self.rows: list[Row] = []
        self.losses: list[torch.Tensor] = []  # of each batch
        self.norms: list[torch.Tensor] = []  # of each step
        self.skipped = 0

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.step, self.most_skipped = trainer.global_step, min(MOST_SKIPPED, trainer.max_steps)
        self.bar = progress(
            None, "training", total=trainer.max_steps, initial=self.step, unit="step", disable=ranks.index() > 0
        )

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        self.lr = trainer.optimizers[0].param_groups[0]["lr"]

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, outputs: Any, *_: Any) -> None:
        self.losses.append(outputs["loss"])  # Lightning has divided it by the number of batches in a step
        if trainer.global_step > self.step:
            self.step = trainer.global_step
            self.rows.append({"step": self.step, "lr": self.lr})
            self.norms.append(trainer.optimizers[0].gradient_norm)  # type: ignore[attr-defined]

    def note_validation(self, loss: float) -> None:
        self.rows[-1]["validation_loss"] = loss

    def on_save_checkpoint(self, *_: Any) -> None:
        with self.path.open("rb") as file:
            os.fsync(file.fileno())  # a checkpoint that outlives a crash of the node needs its rows to do so too

    def on_train_end(self, *_: Any) -> None:
        self.bar.close()

    def flush(self) -> None:
        """Write the steps since the last flush. All ranks call this together, between two steps."""
        of_ranks = ranks.gather(torch.stack(self.losses).tolist)
        losses = np.transpose(of_ranks).reshape(len(self.rows), -1) / ranks.count()  # in the order of `batches`
        rows, norms = self.rows, torch.stack(self.norms).tolist()
        self.rows, self.losses, self.norms = [], [], []
        for row, of_batches, norm in zip(rows, losses, norms, strict=True):
            row |= {"loss": float(of_batches.sum()), "gradient_norm": norm}
        ranks.on_first(lambda: self._append(rows))
        for row, of_batches in zip(rows, losses, strict=True):
            self._check(row, of_batches)
        self.bar.set_postfix_str(f"loss {losses.sum(axis=1).mean():.4f}", refresh=False)
        self.bar.update(len(rows))

    def _append(self, rows: list[Row]) -> None:
        with self.path.open("a", newline="") as file:
            csv.DictWriter(file, COLUMNS, lineterminator="\n").writerows(
                {name: value if name == "step" else f"{value:.6g}" for name, value in row.items()} for row in rows
            )
        for row in rows:
            self.listener(row)

    def _check(self, row: Row, losses: np.ndarray) -> None:
        """The optimiser has already skipped a step whose gradient was not finite. Say so, and end a lost run."""
        self.skipped = 0 if math.isfinite(row["gradient_norm"]) else self.skipped + 1
        if not self.skipped:
            return
        faulty = np.flatnonzero(~np.isfinite(losses)).tolist()
        first = (int(row["step"]) - 1) * len(losses)
        names = {name for place in faulty or range(len(losses)) for name in self.batches.cases(first + place)}
        fault = f"the {'loss' if faulty else 'gradient'} was not finite on {', '.join(sorted(names))}"
        log.warning("Skipped step %d: %s.", row["step"], fault)
        require(
            self.skipped < self.most_skipped,
            f"Stopped after skipping {self.skipped} steps in a row (see {self.path}); in the last, {fault}. "
            "Lower the learning rates, or set trainer.precision=fp32, in a new run_dir.",
        )
