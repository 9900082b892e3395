"""report.html: the analyses of the AB-UPT report, for one model and one set of cases."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from abupt.evaluation import charts, pictures
from abupt.evaluation.metrics import UNITS, Score
from abupt.evaluation.views import CaseView
from abupt.network import Network
from abupt.page import Page
from abupt.setup import digest
from abupt.trust.intervals import LEVEL, Intervals
from data_pipelines.store import Store

FORCE_COLUMNS = {"median_rel_error": "median error", "max_rel_error": "worst error", "sign_agreement": "pairs in order"}


def write_report(
    network: Network, store: Store, scores: Sequence[Score], metrics: dict[str, Any], output: Path, history: Path | None
) -> None:
    setup = network.setup
    page = Page(output, f"Evaluation on {len(scores)} cases")
    seen = sum(digest(score.facts) in setup.seen for score in scores)
    page.text(
        f"AB-UPT of width {setup.model.dim} with {len(setup.model.blocks)} blocks and {setup.anchors} anchors, trained "
        f"on {len(setup.splits['train'])} cases of {setup.dataset['name']}. "
        + (f"It has learned from {seen} of the cases below." if seen else "None of them is scored here.")
    )
    families = metrics["families"] if len(metrics["families"]) > 1 else {}
    groups = {"all": metrics} | families
    _field_errors(page, groups)
    _forces(page, scores, groups)
    _calibration(page, Intervals.of([setup.calibration]), [score for score in scores if score.geometry_forces])
    _cases(page, network, store, scores)
    if history and history.exists():
        page.heading("Training")
        page.figure("training", charts.training_curves(history), "The sum of the standardised fields' errors.")
    page.write()


def _field_errors(page: Page, groups: dict[str, Any]) -> None:
    page.heading("Fields")
    rows = [
        {
            "family": f"{family} ({summary['cases']})",
            "field": f"{name}, {UNITS[name]}" if name in UNITS else name,
            "mean absolute error": errors["mae"],
            "relative L1": _percent(errors["rel_l1"]),
            "relative L2": _percent(errors["rel_l2"]),
            "L1 on absolute pressure": _percent(errors.get("rel_l1_absolute")),
        }
        for family, summary in groups.items()
        for name, errors in summary["fields"].items()
    ]
    page.table(rows, "Means over the cases. Relative errors are on gauge pressure, except in the last column.")


def _forces(page: Page, scores: Sequence[Score], groups: dict[str, Any]) -> None:
    page.heading("Drag and lift")
    page.figure("forces", charts.parity(scores), "Both are integrated over the CFD surface.")
    page.table(
        [{"family": family} | row for family, summary in groups.items() for row in _force_rows(summary["forces"])],
        "Pairs in order: how often the difference between two cases is predicted with the right sign.",
    )
    page.heading("From the geometry file alone")
    figure = charts.geometry_against_mesh([score for score in scores if score.geometry_forces])
    page.figure("geometry_forces", figure, "A new design has only the geometry file, which R² and the table refer to.")
    page.table(_force_rows(groups["all"]["forces_from_geometry"]))


def _calibration(page: Page, intervals: Intervals | None, scores: Sequence[Score]) -> None:
    page.heading("Intervals")
    if intervals is None:
        page.text("This model was not calibrated on enough validation cases, so its predictions carry no intervals.")
        return
    caption = (
        f"The {LEVEL:.0%} intervals that prediction gives, calibrated on {len(intervals.errors)} validation cases."
    )
    page.figure("calibration", charts.calibration(intervals, scores), caption)


def _force_rows(forces: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"force": name, "R²": errors["r2"], "rank correlation": errors["rank_correlation"]}
        | {title: _percent(errors[key]) for key, title in FORCE_COLUMNS.items()}
        for name, errors in forces.items()
    ]


def _cases(page: Page, network: Network, store: Store, scores: Sequence[Score]) -> None:
    fields = scores[0].fields
    judged_by = "surface_pressure" if "surface_pressure" in fields else next(iter(fields))
    ranked = sorted(scores, key=lambda score: score.fields[judged_by]["mae"])
    places = {len(ranked) // 2: "median"} | {len(ranked) - 1: "worst"} | {0: "best"}
    chosen = {label: ranked[place] for place, label in sorted(places.items())}
    page.heading("Best, median and worst case")
    page.table(
        {"": label, "case": score.facts.name, f"error in {judged_by}": score.fields[judged_by]["mae"]}
        | network.setup.envelope.conditions_of(score.facts)
        for label, score in chosen.items()
    )
    views = {label: CaseView(network, store, score.facts.name) for label, score in chosen.items()}
    if "surface_pressure" in fields:
        page.figure("surface_pressure", pictures.surface_pressure(views), "Pressure on the cells of the CFD surface.")
        page.figure("pressure_profiles", pictures.pressure_profiles(views), "The pressure coefficient along sections.")
    if "velocity" in fields and (figure := pictures.speed_slices(views)):
        plane = "half of the half-span" if views["best"].is_wing else "the centre plane"
        page.figure("velocity", figure, f"Speed, drawn between the stored volume points that lie nearest to {plane}.")


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{100 * share:.3g} %"
