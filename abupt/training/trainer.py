"""Lightning's trainer, set up to do nothing behind the run's back."""

import contextlib
import io
import logging
import os
import warnings
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.plugins import MixedPrecision, TorchCheckpointIO
from lightning.pytorch.plugins.environments import LightningEnvironment, TorchElasticEnvironment
from lightning.pytorch.strategies import DDPStrategy

from abupt import ranks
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
        content = io.BytesIO()  # torch would report a full disk as a fault of its own
        torch.save(checkpoint, content)
        with atomic(Path(path)) as draft:
            draft.write_bytes(content.getbuffer())


class OwnNode(TorchElasticEnvironment):
    """A rank has chosen its device already, so Lightning may take it for a node with just that one."""

    def local_rank(self) -> int:
        return 0

    def node_rank(self) -> int:
        return ranks.index()


class DataParallel(DDPStrategy):
    """Lightning's DDP among ranks that have met already."""

    def __init__(self) -> None:
        super().__init__(broadcast_buffers=False)  # they are constants
        torch._dynamo.config.optimize_ddp = False  # keep one graph; the gradients are too small to gain by a split

    def save_checkpoint(self, checkpoint: dict[str, Any], filepath: Any, storage_options: Any = None) -> None:
        ranks.on_first(lambda: self.checkpoint_io.save_checkpoint(checkpoint, filepath))  # a full disk stops all


def make_trainer(config: TrainerConfig, device: torch.device, dtype: torch.dtype, callbacks: list[Callback]) -> Trainer:
    for package in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(package).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="lightning")  # its advice is for those who write the loop
    alone = ranks.count() == 1
    trainer = Trainer(
        accelerator=device.type,
        devices=[torch.cuda.current_device()] if device.type == "cuda" else 1,
        num_nodes=ranks.count(),
        strategy="auto" if alone else DataParallel(),
        plugins=[
            AtomicCheckpoints(),
            LightningEnvironment() if alone else OwnNode(),  # and not SLURM's, which saves and requeues by itself
            *([LossScaling(device)] if dtype == torch.float16 else []),
        ],
        default_root_dir=os.devnull,  # under SLURM, Lightning resumes any hpc_ckpt_*.ckpt that it finds there
        callbacks=callbacks,
        max_steps=config.max_steps,
        accumulate_grad_batches=config.accumulate,
        use_distributed_sampler=False,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    # Lightning's handling of SIGTERM has no switch. It exits without saving, and with several ranks it makes the host
    # wait for the GPU before every batch.
    trainer._signal_connector.register_signal_handlers = lambda: None  # type: ignore[method-assign]
    trainer.fit_loop.epoch_loop._broadcast_sigterm_tensor = lambda: None  # type: ignore[method-assign]
    return trainer


def count_workers(config: TrainerConfig, device: torch.device) -> int:
    """By default none on a CPU, whose cores the model needs."""
    if config.workers is not None:
        return config.workers
    cores = len(os.sched_getaffinity(0)) if device.type == "cuda" else 0
    return max(0, min(8, cores - 1))
