"""What `auto` means on this machine."""

import torch

from abupt.config import TrainerConfig
from data_pipelines.errors import require

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
WIDE = 128  # a narrower model spends too little time in its products to gain by 16 bits


def choose_device(name: str) -> torch.device:
    has_gpu = torch.cuda.is_available()
    require(has_gpu or name != "cuda", "torch finds no CUDA device. Check the driver, or set the device to cpu.")
    return torch.device("cuda" if has_gpu and name != "cpu" else "cpu")


def choose_dtype(precision: str, device: torch.device, dim: int) -> torch.dtype:
    """By default float16 on a GPU, where it runs as fast as bfloat16 and keeps three more bits."""
    if precision in DTYPES:
        return DTYPES[precision]
    if device.type == "cuda":
        return torch.float16
    return torch.bfloat16 if dim >= WIDE and torch.cpu._is_avx512_bf16_supported() else torch.float32


def choose_compile(config: TrainerConfig, device: torch.device) -> str | None:
    """torch.compile's mode, if any. By default on a GPU alone: a CPU needs a C++ compiler, and gains little."""
    if not (device.type == "cuda" if config.compile is None else config.compile):
        return None
    # A replayed CUDA graph spares the host a thousand launches, but overwrites the gradients of the batch before.
    return "reduce-overhead" if device.type == "cuda" and config.accumulate == 1 else "default"
