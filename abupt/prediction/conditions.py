"""Flow conditions as users give them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from data_pipelines.errors import require


def check_conditions(given: Mapping[str, Any], ranges: Mapping[str, list[float]]) -> tuple[dict[str, float], list[str]]:
    """The conditions as numbers under the model's own names, and a warning for each that is out of its range."""
    names = {name.casefold(): name for name in ranges}
    takes = ", ".join(f"{name} ({low:.4g} to {high:.4g})" for name, (low, high) in ranges.items()) or "none"
    conditions, warnings = {}, []
    for key, value in given.items():
        name = names.get(key.casefold(), "")
        require(name, f"The model was not trained on the condition '{key}'. Remove it. It takes: {takes}.")
        conditions[name] = _number(name, value)
        low, high = ranges[name]
        if not low <= conditions[name] <= high:
            warnings.append(f"{name}={value:g} is outside the training range {low:.4g} to {high:.4g}")
    missing = [name for name in ranges if name not in conditions]
    require(not missing, f"The model needs a value for {', '.join(missing)}. It takes: {takes}.")
    return conditions, warnings


def combinations(lists: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Every choice of one value for each name. A single value counts as a list of one."""
    chosen: list[dict[str, Any]] = [{}]
    for name, values in lists.items():
        values = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        require(values, f"The list for {name} is empty. Give at least one value.")
        chosen = [earlier | {name: value} for earlier in chosen for value in values]
    return chosen


def _number(name: str, value: Any) -> float:
    is_number = isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)
    require(is_number and math.isfinite(value), f"{name}={value} is not a finite number. Give one number.")
    return float(value)
