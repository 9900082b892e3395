"""metrics.csv, with a row for every step, and the progress shown meanwhile."""

import csv
import math
import time
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Callback, LightningModule, Trainer

from data_pipelines.errors import require
from data_pipelines.files import atomic
from data_pipelines.progress import progress

COLUMNS = ["step", "loss", "gradient_norm", "lr", "validation_loss"]
FLUSH_SECONDS = 5
MOST_SKIPPED = 50  # steps in a row; float16 skips a few while its loss scale settles


class History(Callback):
    """Figures stay on the device and are fetched every few seconds, so that no step waits for them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[dict[str, Any]] = []
        self.losses: list[torch.Tensor] = []
        self.skipped = 0

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        """Keep the rows up to the checkpoint: later steps are about to be taken again."""
        self.step, self.flushed = trainer.global_step, time.monotonic()
        earlier = self.path.read_text().splitlines(keepends=True)[1 : self.step + 1] if self.path.exists() else []
        with atomic(self.path) as draft:
            draft.write_text(",".join(COLUMNS) + "\n" + "".join(earlier))
        self.bar = progress(None, "training", total=trainer.max_steps, initial=self.step, unit="step")

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        self.lr = trainer.optimizers[0].param_groups[0]["lr"]
        if time.monotonic() - self.flushed > FLUSH_SECONDS:
            self.flush()

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, outputs: Any, *_: Any) -> None:
        self.losses.append(outputs["loss"])  # Lightning has divided it by the number of batches in a step
        if trainer.global_step > self.step:
            self.step, optimizer = trainer.global_step, trainer.optimizers[0]
            norm = optimizer.gradient_norm  # type: ignore[attr-defined]
            self.rows.append({"step": self.step, "loss": sum(self.losses), "gradient_norm": norm, "lr": self.lr})
            self.losses = []

    def note_validation(self, loss: float) -> None:
        self.rows[-1]["validation_loss"] = loss

    def on_save_checkpoint(self, *_: Any) -> None:
        self.flush()

    def on_train_end(self, *_: Any) -> None:
        self.bar.close()

    def flush(self) -> None:
        rows, self.rows, self.flushed = self.rows, [], time.monotonic()
        with self.path.open("a", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            for row in rows:
                writer.writerow({name: value if name == "step" else f"{value:.6g}" for name, value in row.items()})
                self.skipped = 0 if math.isfinite(row["gradient_norm"]) else self.skipped + 1
        require(
            self.skipped < MOST_SKIPPED,
            f"The gradient was not finite in the last {self.skipped} steps (see {self.path}). "
            "Lower the learning rates, or set trainer.precision=fp32, in a new run_dir.",
        )
        if rows:
            self.bar.set_postfix_str(f"loss {sum(row['loss'] for row in rows) / len(rows):.4f}", refresh=False)
            self.bar.update(len(rows))
