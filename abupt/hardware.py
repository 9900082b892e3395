"""What `auto` means on this machine."""

import torch

from data_pipelines.errors import require

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def choose_device(name: str) -> torch.device:
    has_gpu = torch.cuda.is_available()
    require(has_gpu or name != "cuda", "torch finds no CUDA device. Check the driver, or set the device to cpu.")
    return torch.device("cuda" if has_gpu and name != "cpu" else "cpu")


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    """By default float16 on a GPU, where it runs as fast as bfloat16 and keeps three more bits."""
    return DTYPES.get(precision, torch.float16 if device.type == "cuda" else torch.float32)


def choose_compile(setting: bool | None, device: torch.device) -> bool:
    """By default on a GPU alone: on a CPU it needs a C++ compiler, and takes minutes to gain a little."""
    return device.type == "cuda" if setting is None else setting
