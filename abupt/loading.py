"""A trained model from a run folder, a model file or a checkpoint. None of them can run code."""

import pickle
from pathlib import Path

import torch

from abupt.model_file import read_model
from abupt.setup import KIND, Setup
from data_pipelines.errors import InputError


def read_weights(path: Path) -> tuple[Setup, dict[str, torch.Tensor]]:
    """The setup and the averaged weights."""
    if path.suffix == ".ckpt":
        return read_checkpoint(path)[:2]
    description, arrays = read_model(path, KIND)
    return Setup.from_json(description), {name: torch.from_numpy(array) for name, array in arrays.items()}


def read_checkpoint(path: Path) -> tuple[Setup, dict[str, torch.Tensor], int]:
    """The setup, the averaged weights and the number of steps taken."""
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        setup, state = Setup.from_json(checkpoint["setup"]), checkpoint["state_dict"]
    except (pickle.UnpicklingError, RuntimeError, KeyError, EOFError):
        raise InputError(f"{path} is damaged, or is not a checkpoint of abupt. Copy it again.") from None
    weights = {name.removeprefix("average."): value for name, value in state.items() if name.startswith("average.")}
    return setup, weights, checkpoint["global_step"]
