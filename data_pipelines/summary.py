"""What a store holds, and what in it deserves a second look."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from data_pipelines.case import Facts
from data_pipelines.checks import force_errors
from data_pipelines.splits import Splits
from data_pipelines.store import Store

FAR = 6  # robust standard deviations from the family's median
FEWEST = 8  # cases in a family, to tell what is usual in it
SHOWN = 10


def summarize(store: Store, splits: Splits) -> str:
    split_of = {name: split for split, names in splits.items() for name in names}
    cases = [store.facts(name) for name in sorted(split_of)]
    sections = {
        "Ranges, in SI units, with gauge pressure": [f"{name:<20}{_span(values)}" for name, values in _ranges(cases)],
        "Force check": list(_force_check(cases)) or ["not made: it needs dataset.forces, and the shear"],
        "Geometries in several splits": _shortened(list(_duplicates(cases, split_of))),
        "Outlying cases": _shortened(list(_outliers(cases))),
        "Set aside": _shortened([f"{name}: {reason}" for name, reason in store.faults().items()]),
    }
    lines = [f"{store.path}: " + ", ".join(f"{len(names)} {split}" for split, names in splits.items()) + " cases"]
    for title, rows in sections.items():
        lines += [f"{title}:", *(f"  {row}" for row in rows)] if rows else [f"{title}: none"]
    return "\n".join(lines)


def _measures(case: Facts) -> dict[str, float]:
    """Numbers that are alike in sound cases, at any speed."""
    length, width, height = np.ptp(case.body, axis=0)
    pressure = case.freestream.dynamic_pressure
    measures = {"length": length, "width": width, "height": height}
    measures |= {"cd": case.forces["drag"], "cl": case.forces["lift"]}
    for name in ("cd", "cl"):
        measures[name] /= pressure * case.reference_area
    if "surface_pressure" in case.ranges:
        measures["lowest cp"], measures["highest cp"] = np.divide(case.ranges["surface_pressure"], pressure)
    return measures


def _ranges(cases: list[Facts]) -> Iterator[tuple[str, list[float]]]:
    values = defaultdict(list)
    for case in cases:
        stream = {key: value for key, value in case.freestream._asdict().items() if key != "pressure"}
        for name, value in (stream | {"reference area": case.reference_area} | case.forces | _measures(case)).items():
            values[name].append(value)
        for name, extremes in case.ranges.items():
            values[name] += extremes
    yield from values.items()


def _span(values: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{value:.5g}" for value in (min(values), max(values))))


def _force_check(cases: list[Facts]) -> Iterator[str]:
    for force in ("drag", "lift"):
        errors = {c.name: force_errors(c.forces, c.solver_forces)[force] for c in cases if force in c.solver_forces}
        if errors:
            worst = max(errors, key=errors.__getitem__)
            yield f"{force} is within {errors[worst]:.2%} of the solver's in every case; furthest in {worst}"


def _duplicates(cases: list[Facts], split_of: dict[str, str]) -> Iterator[str]:
    by_shape = defaultdict(list)
    for case in cases:
        by_shape[case.shape or case.name].append(case.name)
    for names in by_shape.values():
        examples = {split_of[name]: name for name in names}
        if len(examples) > 1:
            yield f"{len(names)} cases share one, such as " + " and ".join(f"{n} ({s})" for s, n in examples.items())


def _outliers(cases: list[Facts]) -> Iterator[str]:
    families = defaultdict(list)
    for case in cases:
        families[case.family].append(case)
        if case.forces["drag"] <= 0:
            yield f"{case.name}: the drag is not positive. Check dataset.frame, and the fields' signs"
    for family in (family for family in families.values() if len(family) >= FEWEST):
        rows = [_measures(case) for case in family]
        for name in [name for name in rows[0] if all(name in row for row in rows)]:
            values = np.array([row[name] for row in rows])
            median = np.median(values)
            spread = max(1.4826 * np.median(np.abs(values - median)), 0.05 * abs(median), 1e-3)
            for index in np.flatnonzero(np.abs(values - median) > FAR * spread):
                yield f"{family[index].name}: {name} is {values[index]:.4g}, where {median:.4g} is usual"


def _shortened(rows: list[str]) -> list[str]:
    return rows if len(rows) <= SHOWN else [*rows[:SHOWN], f"and {len(rows) - SHOWN} more"]
