"""Score a model on cases of a store, at every surface cell and every stored volume point."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from abupt import ranks
from abupt.evaluation.metrics import Score, field_errors, summarize
from abupt.network import Network
from data_pipelines.errors import require
from data_pipelines.files import write_json
from data_pipelines.forces import drag_and_lift
from data_pipelines.store import Store
from data_pipelines.tables import write_table

UNITS = {"surface_pressure": "Pa", "wall_shear": "Pa", "volume_pressure": "Pa", "velocity": "m/s"}


def evaluate(network: Network, store: Store, names: Sequence[str], output: Path) -> dict[str, Any]:
    """Write metrics.json and cases.csv in `output`, and return the metrics."""
    scores = ranks.share(lambda name: score_case(network, store, name), names, "evaluating")
    return ranks.on_first(lambda: _write(scores, output))


def _write(scores: Sequence[Score], output: Path) -> dict[str, Any]:
    families = sorted({score.facts.family for score in scores})
    metrics = summarize(scores) | {
        "families": {family: summarize([s for s in scores if s.facts.family == family]) for family in families}
    }
    write_table(output / "cases.csv", [_row(score) for score in scores])
    write_json(output / "metrics.json", metrics)
    return metrics


def score_case(network: Network, store: Store, name: str) -> Score:
    setup, facts = network.setup, store.facts(name)
    for branch, fields in setup.scaling.fields.items():
        missing = fields.keys() - facts.moments.get(branch, {}).keys()
        require(not missing, f"{name} lacks {', '.join(missing)}, which the model predicts. Choose another dataset.")
    tables = store.tables(name, ["geometry", *setup.branches])
    flow = network.encode(tables, setup.envelope.conditions_of(facts), facts.freestream)
    predicted = {branch: flow.fields(branch, tables[branch]) for branch in setup.branches}
    errors = {
        field: field_errors(tables[branch][field], values, facts.freestream.pressure if "pressure" in field else None)
        for branch, fields in predicted.items()
        for field, values in fields.items()
    }
    return Score(facts, errors, drag_and_lift(tables["surface"] | predicted["surface"], facts.freestream.alpha))


def describe(metrics: dict[str, Any]) -> str:
    """The metrics as a table for the terminal."""
    lines = [f"{f'{metrics["cases"]} cases':<18}{'mean abs. error':>16}{'rel. L1':>10}{'rel. L2':>10}"]
    for name, errors in metrics["fields"].items():
        mae = f"{_show(errors['mae'], '.4g')} {UNITS.get(name, ''):<3}"
        lines.append(f"{name:<18}{mae:>16}{_show(errors['rel_l1']):>10}{_show(errors['rel_l2']):>10}")
    lines.append(f"\n{'':<18}{'median error':>16}{'worst':>10}{'R²':>10}")
    for name, errors in metrics["forces"].items():
        median, worst, r2 = (
            _show(errors["median_rel_error"]),
            _show(errors["max_rel_error"]),
            _show(errors["r2"], ".3f"),
        )
        lines.append(f"{name:<18}{median:>16}{worst:>10}{r2:>10}")
    return "\n".join(lines)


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
    return row
