"""Lightning's trainer, set up to do nothing behind the run's back."""

import contextlib
import logging
import os
import warnings
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.plugins import MixedPrecision, TorchCheckpointIO

from abupt.config import TrainerConfig
from data_pipelines.files import atomic


class LossScaling(MixedPrecision):
    """Float16's loss scale without autocast: the model itself says what runs in 16 bits."""

    def __init__(self, device: torch.device) -> None:
        super().__init__("16-mixed", device.type, torch.amp.GradScaler(device.type))

    def autocast_context_manager(self) -> Any:
        return contextlib.nullcontext()


class AtomicCheckpoints(TorchCheckpointIO):
    """Lightning writes in the system's temporary folder, and the move from there can be a copy cut short."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with atomic(Path(path)) as draft, draft.open("wb") as file:
            torch.save(checkpoint, file)


def make_trainer(config: TrainerConfig, device: torch.device, dtype: torch.dtype, callbacks: list[Callback]) -> Trainer:
    for package in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(package).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="lightning")  # its advice is for those who write the loop
    return Trainer(
        accelerator=device.type,
        devices=1,
        plugins=[AtomicCheckpoints(), *([LossScaling(device)] if dtype == torch.float16 else [])],
        callbacks=callbacks,
        max_steps=config.max_steps,
        accumulate_grad_batches=config.accumulate,
        check_val_every_n_epoch=None,  # the run is one long epoch
        val_check_interval=config.accumulate * max(1, config.max_steps // config.validations),
        num_sanity_val_steps=0,
        use_distributed_sampler=False,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def count_workers(config: TrainerConfig, device: torch.device) -> int:
    """By default none on a CPU, whose cores the model needs."""
    if config.workers is not None:
        return config.workers
    cores = len(os.sched_getaffinity(0)) if device.type == "cuda" else 0
    return max(0, min(8, cores - 1))
