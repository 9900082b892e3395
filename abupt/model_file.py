"""A trained model as one safetensors file: arrays, and a JSON description. Opening it runs no code."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from data_pipelines.errors import InputError, require
from data_pipelines.files import atomic

FORMAT = 1
NAME = "model.safetensors"


def write_model(path: Path, kind: str, description: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    header = json.dumps({"format": FORMAT, "kind": kind, "description": description})
    with atomic(path) as draft:
        # Not by save_file, which ignores the umask and does not report a full disk as an OSError.
        draft.write_bytes(save({name: np.ascontiguousarray(a) for name, a in arrays.items()}, {"abupt": header}))


def read_model(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The description and arrays of the model at `path`, a file or the folder that holds it."""
    file = path / NAME if path.is_dir() else path
    require(file.is_file(), f"{file} does not exist. Give the folder of a trained model, or its {NAME}.")
    try:
        with safe_open(file, "numpy") as opened:
            header = json.loads(opened.metadata()["abupt"])
            arrays = opened.get_tensors()
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{file} is damaged, or is not an abupt model ({error}). Copy it again.") from None
    require(header["format"] <= FORMAT, f"{file} was written by a newer abupt. Upgrade abupt to open it.")
    require(header["kind"] == kind, f"{file} holds a {header['kind']}, but this command needs a {kind}.")
    return header["description"], arrays
