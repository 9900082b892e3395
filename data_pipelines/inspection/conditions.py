"""The settings that a data set's small files decide: parameters, the free stream, and the solver's forces."""

import math
from contextlib import suppress
from pathlib import Path

from data_pipelines.errors import InputError
from data_pipelines.files import read_json
from data_pipelines.inspection.draft import Draft
from data_pipelines.inspection.layout import Layout
from data_pipelines.inspection.presets import PARAMETERS, find_parameter, is_condition
from data_pipelines.records import CaseTable, read_history, read_numbers
from data_pipelines.tables import read_table

KEYS = ("case", "case_name", "case name", "case_id", "name", "run", "folder", "design", "sample", "id")
QUESTIONS = {
    "speed": "What is the free stream's speed, in m/s? A number, or the name of a parameter",
    "density": "What is the free stream's density, in kg/m³? A number, or the name of a parameter",
    "pressure": "The pressure is positive everywhere, so absolute. What is the free stream's, in Pa?",
}


def draft_conditions(draft: Draft, layout: Layout) -> None:
    rows = [row | own for row, own in zip(_table_rows(draft, layout), _own_numbers(draft, layout), strict=True)]
    names = list({name: None for row in rows for name in row})
    known = {meaning: find_parameter(names, meaning) for meaning in PARAMETERS}
    branches = [draft.complete().get(branch) or {} for branch in ("surface", "volume")]
    is_absolute = any(field.get("absolute") for branch in branches for field in branch.get("fields", {}).values())
    for key in ("speed", "density", "pressure"):
        if known[key]:
            draft.set(f"freestream.{key}", known[key])
        elif key != "pressure" or is_absolute:
            draft.ask(f"freestream.{key}", QUESTIONS[key] + (f" ({', '.join(names)})" if names else ""))
    draft.set("freestream.alpha", known["alpha"] or 0.0, "confirm: the stream's upward tilt, in degrees")
    draft.set("reference_area", known["reference_area"] or 1.0, "in m², for cd and cl")

    varying = [name for name in names if len({row[name] for row in rows if name in row}) > 1]
    varying = [name for name in varying if name not in draft.settings["freestream"].values()]
    if varying:
        note = f"confirm: what the model is told besides the geometry and the free stream, out of: {', '.join(varying)}"
        speeds = ("mach",) if known["speed"] else ()  # which the speed already tells
        draft.set("conditions", [name for name in varying if is_condition(name) and name not in speeds], note)
    _forces(draft, layout, has_area=bool(known["reference_area"]))


def _table_rows(draft: Draft, layout: Layout) -> list[dict[str, float]]:
    """The parameters of each case in a CSV file beside the cases."""
    rows: list[dict[str, float]] = [{} for _ in layout.cases]
    keys = [draft.answers["table_key"]] if "table_key" in draft.answers else KEYS
    if "table" in draft.answers:
        files = [layout.source / draft.answers["table"]] if draft.answers["table"] else []
    else:
        files = sorted(layout.source.glob("[!.]*.csv", case_sensitive=False)) if layout.first != layout.source else []
    if len(files) > 1:
        draft.ask("table", f"Which file holds the cases' conditions? null, or one of: {_names(files)}")
    if len(files) != 1:
        return rows
    try:
        columns = read_table(files[0], *keys)
        key = next(key for key in keys if key in columns)
        needed = [name for meaning in PARAMETERS if (name := find_parameter(columns.columns, meaning))]
        table = CaseTable(files[0], key, list(layout.cases), [*needed, *filter(is_condition, columns.columns)])
    except InputError as error:
        raise InputError(f"{error} If it holds no conditions, set dataset.table=null.") from None
    draft.set("table", files[0].name)
    draft.set("table_key", key)
    for row, name in zip(rows, layout.cases, strict=True):
        row |= dict.fromkeys(needed, math.nan)
        with suppress(InputError):  # conversion sets such a case aside, and says why
            row |= table.row(name)
    return rows


def _own_numbers(draft: Draft, layout: Layout) -> list[dict[str, float]]:
    """The parameters in each case's own file."""
    files = layout.files(".json", ".cfg")
    files = [file for file in files if "force" not in file.name.lower()]
    telling = [file for file in files if any(find_parameter(_entries(file), meaning) for meaning in PARAMETERS)]
    files, pattern = telling or files, draft.answers.get("parameters")
    if len(files) == 1:
        pattern = draft.set("parameters", layout.pattern(files[0]))
    elif files and "parameters" not in draft.answers:
        draft.ask("parameters", f"Which file holds a case's conditions? null, or one of: {_names(files)}")
    rows: list[dict[str, float]] = [{} for _ in layout.cases]
    for row, path in zip(rows, layout.cases.values() if pattern else (), strict=False):
        with suppress(InputError, IndexError):
            row |= _entries(layout.matches(str(pattern), layout.source / path)[0])
    return rows


def _entries(file: Path) -> dict[str, float]:
    """Also those that are no numbers, so that a mistyped angle is refused later on, and not overlooked."""
    numbers = read_numbers(file)
    return dict.fromkeys(map(str.strip, read_json(file) if file.suffix == ".json" else ()), math.nan) | numbers


def _forces(draft: Draft, layout: Layout, has_area: bool) -> None:
    """The last row of a history is the force of the last time step, but not that of a mean, or of another step."""
    pressure = str(draft.complete()["surface"]["fields"]["surface_pressure"].get("array"))
    is_last_step = "mean" not in pressure.lower() and draft.settings.get("time", "last") in ("last", "???")
    foam = list(layout.folder.glob("postProcessing/*/*/force.dat")) if layout.first.is_dir() else []
    su2 = [file for file in layout.files(".csv") if file.name.startswith("history")]
    found = {}
    if is_last_step and len(foam) == 1 and _has_column(foam[0], "total_x"):
        found = {axis: {"file": layout.pattern(foam[0]), "key": f"total_{axis}", "window": 0} for axis in "xyz"}
    elif is_last_step and len(su2) == 1 and has_area and _has_column(su2[0], "CD"):
        shared = {"file": layout.pattern(su2[0]), "window": 0, "coefficient": True}
        found = {"drag": shared | {"key": "CD"}, "lift": shared | {"key": "CL"}}
    for file in layout.files(".json"):
        if "force" in file.name.lower():
            keys = [key for key in ("drag", "lift") if key in read_numbers(file)]
            found = found or {key: {"file": layout.pattern(file), "key": key} for key in keys}
    if found:
        draft.set("forces", found, "the solver's own, which each converted case must match; null skips the check")


def _has_column(file: Path, column: str) -> bool:
    with suppress(InputError):
        return bool(read_history(file, column))
    return False


def _names(files: list[Path]) -> str:
    return ", ".join(file.name for file in files)
