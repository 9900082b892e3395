"""What `auto` means on this machine."""

import torch

from abupt.config import TrainerConfig
from data_pipelines.errors import require

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def choose_device(name: str) -> torch.device:
    has_gpu = torch.cuda.is_available()
    require(has_gpu or name != "cuda", "torch finds no CUDA device. Check the driver, or set the device to cpu.")
    return torch.device("cuda" if has_gpu and name != "cpu" else "cpu")


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    """By default float16 on a GPU, where it runs as fast as bfloat16 and keeps three more bits."""
    return DTYPES.get(precision, torch.float16 if device.type == "cuda" else torch.float32)


def choose_compile(config: TrainerConfig, device: torch.device) -> str | None:
    """torch.compile's mode, if any. By default on a GPU alone: a CPU needs a C++ compiler, and gains little."""
    if not (device.type == "cuda" if config.compile is None else config.compile):
        return None
    # A replayed CUDA graph spares the host a thousand launches, but overwrites the gradients of the batch before.
    return "reduce-overhead" if device.type == "cuda" and config.accumulate == 1 else "default"
