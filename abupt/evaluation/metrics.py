"""Errors of fields and forces, in physical units. Relative errors are fractions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from data_pipelines.case import Facts

UNITS = {"surface_pressure": "Pa", "wall_shear": "Pa", "volume_pressure": "Pa", "velocity": "m/s"}


@dataclass
class Score:
    """One case's errors."""

    facts: Facts
    fields: dict[str, dict[str, float]]
    forces: dict[str, float]  # predicted on the CFD surface; the true ones are in `facts`
    geometry_forces: dict[str, float] = field(default_factory=dict)  # predicted on the geometry file, if asked for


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
    true_order, order = (np.sign(forces[:, None] - forces).astype(np.int8) for forces in (true, predicted))
    true_rank, rank = true_order.sum(axis=1, dtype=float), order.sum(axis=1, dtype=float)  # centred; ties share one
    return {
        "r2": _number(1 - np.mean((predicted - true) ** 2) / (true.var() or np.nan)),
        "median_rel_error": _number(np.median(relative)),
        "max_rel_error": _number(relative.max()),
        "rank_correlation": _number(true_rank @ rank / (np.linalg.norm(true_rank) * np.linalg.norm(rank) or np.nan)),
        "sign_agreement": _number(np.sum(true_order * order > 0) / (np.count_nonzero(true_order) or np.nan)),
    }


def by_family(scores: Sequence[Score]) -> dict[str, list[Score]]:
    families = sorted({score.facts.family for score in scores})
    return {family: [score for score in scores if score.facts.family == family] for family in families}


def summarize(scores: Sequence[Score]) -> dict[str, Any]:
    """Field errors are means over the cases."""
    fields = {
        name: {key: _number(np.mean([score.fields[name][key] for score in scores])) for key in errors}
        for name, errors in scores[0].fields.items()
    }
    summary = {"cases": len(scores), "fields": fields, "forces": compare_forces(scores, "forces")}
    if from_files := [score for score in scores if score.geometry_forces]:
        summary["forces_from_geometry"] = compare_forces(from_files, "geometry_forces")
    return summary


def compare_forces(scores: Sequence[Score], which: str) -> dict[str, dict[str, float | None]]:
    return {
        name: force_errors(*np.transpose([(score.facts.forces[name], getattr(score, which)[name]) for score in scores]))
        for name in ("drag", "lift")
    }


def _number(value: float | np.floating) -> float | None:
    """None for what is undefined, such as the R² of a single case."""
    return float(value) if np.isfinite(value) else None
