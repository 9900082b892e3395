"""Score a model on cases of a store, and write the evaluation's files."""

__lazy_modules__ = ["abupt.evaluation.report"]

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from abupt import ranks
from abupt.evaluation.metrics import UNITS, Score, by_family, summarize
from abupt.evaluation.report import write_report
from abupt.evaluation.scoring import forces_from_geometry, score_case, some_of
from abupt.network import Network
from data_pipelines.files import write_json
from data_pipelines.store import Store
from data_pipelines.tables import write_table


def evaluate(
    network: Network,
    store: Store,
    names: Sequence[str],
    output: Path,
    report: bool = False,
    history: Path | None = None,
) -> dict[str, Any]:
    """Write metrics.json, cases.csv and, with `report`, report.html in `output`. Return the metrics."""
    scores = ranks.share(lambda name: score_case(network, store, name), names, "evaluating")
    if report:
        some = some_of(scores)
        forces = ranks.share(lambda s: forces_from_geometry(network, store, s.facts.name), some, "geometry files")
        for score, integrated in zip(some, forces, strict=True):
            score.geometry_forces = integrated
    families = {family: summarize(members) for family, members in by_family(scores).items()}
    metrics = summarize(scores) | {"families": families}

    def write() -> None:
        write_table(output / "cases.csv", [_row(score) for score in scores])
        write_json(output / "metrics.json", metrics)
        if report:
            write_report(network, store, scores, metrics, output, history)

    ranks.on_first(write)
    return metrics


def describe(metrics: dict[str, Any]) -> str:
    """The metrics as a table for the terminal."""
    rows = [[f"{metrics['cases']} cases", "mean abs. error", "rel. L1", "rel. L2"]]
    for name, errors in metrics["fields"].items():
        mae = f"{_show(errors['mae'], '.4g')} {UNITS.get(name, ''):<3}"
        rows.append([name, mae, _show(errors["rel_l1"]), _show(errors["rel_l2"])])
    rows += [[""] * 4, ["", "median error", "worst", "R²"]]
    for name, errors in metrics["forces"].items():
        rows.append(
            [name, _show(errors["median_rel_error"]), _show(errors["max_rel_error"]), _show(errors["r2"], ".3f")]
        )
    return "\n".join("{:<18}{:>16}{:>10}{:>10}".format(*row).rstrip() for row in rows)


def _show(value: float | None, layout: str = ".2%") -> str:
    return "-" if value is None else format(value, layout)


def _row(score: Score) -> dict[str, Any]:
    facts = score.facts
    row: dict[str, Any] = {"case": facts.name, "family": facts.family}
    row |= {f"{field}_{key}": value for field, errors in score.fields.items() for key, value in errors.items()}
    unit_force = facts.freestream.dynamic_pressure * facts.reference_area
    for name, coefficient in (("drag", "cd"), ("lift", "cl")):
        true, predicted = facts.forces[name], score.forces[name]
        row |= {f"{name}_true": true, f"{name}_predicted": predicted}
        row |= {f"{coefficient}_true": true / unit_force, f"{coefficient}_predicted": predicted / unit_force}
    return row | {f"{name}_from_geometry": force for name, force in score.geometry_forces.items()}
