"""The small files of a case: its parameters, and the forces that the solver reports."""

import math
from pathlib import Path

import numpy as np

from data_pipelines.errors import InputError, require
from data_pipelines.files import read_json
from data_pipelines.spec import DatasetSpec, ForceSpec, Value


def read_parameters(folder: Path, spec: DatasetSpec) -> dict[str, float]:
    return read_numbers(folder / spec.parameters) if spec.parameters else {}


def read_numbers(path: Path) -> dict[str, float]:
    """The finite numbers in a flat JSON object."""
    require(path.is_file(), f"{path} does not exist. Copy it there, or remove the case.")
    content = read_json(path)
    require(isinstance(content, dict), f'{path} holds no JSON object. Write it as {{"name": value, ...}}.')
    return {key: float(value) for key, value in content.items() if type(value) in (int, float) and math.isfinite(value)}


def look_up(value: Value, numbers: dict[str, float], origin: object) -> float:
    """`value` itself, or the number that it names."""
    if not isinstance(value, str):
        return float(value)
    require(
        value in numbers,
        f"{origin} gives no finite number '{value}'. It gives: {', '.join(numbers) or 'none'}. "
        "Add it there, or correct the name in the data set's settings.",
    )
    return numbers[value]


def read_force(folder: Path, spec: ForceSpec) -> float:
    path = folder / spec.file
    require(path.is_file(), f"{path} does not exist. Copy it there, or skip the check with dataset.forces=null.")
    if spec.key:
        return look_up(spec.key, read_numbers(path), path)
    try:
        history = np.loadtxt(path, delimiter=",", skiprows=1, usecols=-1, ndmin=1)
    except ValueError as error:
        raise InputError(f"{path} is not a force history: {error} Copy it again.") from None
    require(len(history) and np.isfinite(history).all(), f"{path} is empty or not finite. Copy it again.")
    return float(history[-round(spec.window * len(history)) :].mean())
