"""Errors of fields and forces, in physical units. Relative errors are fractions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from data_pipelines.case import Facts


@dataclass
class Score:
    """One case's errors."""

    facts: Facts
    fields: dict[str, dict[str, float]]
    forces: dict[str, float]  # predicted on the CFD surface; the true ones are in `facts`


def field_errors(true: np.ndarray, predicted: np.ndarray, level: float | None = None) -> dict[str, float]:
    """Over all points and components. `level` is the free stream's pressure, if the field is a gauge pressure."""
    true = true.astype(np.float64).ravel()
    error = predicted.ravel() - true

    def relative(reference: np.ndarray, order: int) -> float:
        return float(np.linalg.norm(error, order) / (np.linalg.norm(reference, order) or np.nan))

    errors = {"mae": float(np.abs(error).mean()), "rel_l1": relative(true, 1), "rel_l2": relative(true, 2)}
    if level is not None:  # the report's variant, which the atmosphere makes look tiny
        errors |= {f"rel_l{order}_absolute": relative(true + level, order) for order in (1, 2)}
    return errors


def force_errors(true: np.ndarray, predicted: np.ndarray) -> dict[str, float | None]:
    relative = np.abs(predicted - true) / np.where(true == 0, np.nan, np.abs(true))
    return {
        "r2": _number(1 - np.mean((predicted - true) ** 2) / (true.var() or np.nan)),
        "median_rel_error": _number(np.median(relative)),
        "max_rel_error": _number(relative.max()),
    }


def summarize(scores: Sequence[Score]) -> dict[str, Any]:
    """Field errors are means over the cases."""
    fields = {
        name: {key: _number(np.mean([score.fields[name][key] for score in scores])) for key in errors}
        for name, errors in scores[0].fields.items()
    }
    forces = {
        name: force_errors(*np.transpose([(score.facts.forces[name], score.forces[name]) for score in scores]))
        for name in scores[0].forces
    }
    return {"cases": len(scores), "fields": fields, "forces": forces}


def _number(value: float | np.floating) -> float | None:
    """None for what is undefined, such as the R² of a single case."""
    return float(value) if np.isfinite(value) else None
