"""The small files of a data set: parameters, lists of cases, and the forces that the solver reports."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from data_pipelines.errors import InputError, require
from data_pipelines.files import read_json, read_text
from data_pipelines.spec import ForceSpec, Value
from data_pipelines.tables import NUMBER, read_table


def read_numbers(path: Path) -> dict[str, float]:
    """The finite numbers in a JSON object, nested ones as `outer.inner`; or the free stream in SU2's settings."""
    if path.suffix == ".cfg":
        return _su2_freestream(read_text(path))
    content = read_json(path)
    require(isinstance(content, dict), f'{path} holds no JSON object. Write it as {{"name": value, ...}}.')
    return dict(_numbers(content))


def look_up(value: Value, numbers: Mapping[str, float], origin: object) -> float:
    """`value` itself, or the number that it names, in any letter case."""
    if not isinstance(value, str) or (value not in numbers and NUMBER.fullmatch(value) and "," not in value):
        return float(value)
    names = [value] if value in numbers else [name for name in numbers if name.casefold() == value.casefold()]
    require(
        len(names) == 1,
        f"{origin} gives no finite number '{value}'. It gives: {', '.join(numbers) or 'none'}. "
        "Add it there, written like 1234.5, or correct the name in the data set's settings.",
    )
    return numbers[names[0]]


class CaseTable:
    """A CSV file of parameters. A row names its case in full, by its last folder, or by the number that ends it."""

    def __init__(self, path: Path, key: str, cases: list[str], needed: Iterable[str] = ()) -> None:
        table = read_table(path, key)
        self._path, self._key = path, key
        self._columns = {name: table.numbers(name) for name in needed if name in table}
        for name in table.columns:
            if name.casefold() not in {known.casefold() for known in (key, *self._columns)}:
                with suppress(InputError):  # notes and the like
                    self._columns[name] = table.numbers(name)
        labels = [_label(text) for text in table.texts(key)]
        repeated = [label for label, count in Counter(labels).items() if count > 1]
        require(not repeated, f"{path} has several rows for {', '.join(repeated[:5])}. Keep one for each case.")
        self._rows = {label: row for row, label in enumerate(labels)}
        self._claims = Counter(self._label_of(case) for case in cases)

    def row(self, case: str) -> dict[str, float]:
        label = self._label_of(case)
        require(label in self._rows, f"{self._path} has no row with {case} as its {self._key}. Add one.")
        require(self._claims[label] == 1, f"In {self._path}, {label} fits several cases. Write {case} in full.")
        return {name: values[self._rows[label]] for name, values in self._columns.items()}

    def _label_of(self, case: str) -> str:
        last = case.rpartition("/")[2]
        labels = map(_label, [case, last, *re.findall(r"\d+(?:\.\d+)?", last)[-1:]])
        return next((label for label in labels if label in self._rows), case)


def read_names(path: Path, key: str | None) -> list[str]:
    """The lines of a text file, or the list under `key` in a JSON file."""
    if key is None:
        return [line.strip() for line in read_text(path).splitlines()]
    content = read_json(path)
    require(isinstance(content, dict) and isinstance(content.get(key), list), f"{path} has no list '{key}'. Name one.")
    return [str(name) for name in content[key]]


def read_force(path: Path, spec: ForceSpec) -> float:
    if path.suffix == ".json":
        return look_up(spec.key or "", read_numbers(path), path)
    history = np.array(read_history(path, spec.key))
    require(len(history) and np.isfinite(history).all(), f"{path} is empty or not finite. Copy it again.")
    return float(history[-max(1, round(spec.window * len(history))) :].mean())


def read_history(path: Path, column: str | None) -> list[float]:
    """A column of a CSV file, or of a table that OpenFOAM wrote, whose last comment names the columns."""
    if path.suffix != ".dat" and column:
        return read_table(path, column).numbers(column)
    lines = read_text(path).replace("(", " ").replace(")", " ").splitlines()
    names = next((line[1:].split() for line in reversed(lines) if line.startswith("#")), [])
    require(not column or column in names, f"{path} has no column {column}. Its columns are: {', '.join(names)}.")
    try:
        layout: dict[str, Any] = {} if path.suffix == ".dat" else {"delimiter": ",", "skiprows": 1}
        return np.loadtxt(lines, usecols=names.index(column) if column else -1, ndmin=1, **layout).tolist()
    except ValueError as error:
        raise InputError(f"{path} is not a force history: {error} Copy it again, or name its column.") from None


def _label(text: str) -> str:
    """Spreadsheets write 007 as 7 or 7.0, and Windows separates folders by backslashes."""
    return f"{float(text):.15g}" if re.fullmatch(r"\d+(\.\d+)?", text) else text.replace("\\", "/").casefold()


def _numbers(content: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for key, value in content.items():
        if isinstance(value, dict):
            yield from _numbers(value, f"{prefix}{key.strip()}.")
        elif type(value) in (int, float, str):
            with suppress(ValueError, OverflowError):
                if math.isfinite(float(value)):
                    yield prefix + key.strip(), float(value)


def _su2_freestream(text: str) -> dict[str, float]:
    """What the settings of a compressible case in SI units say outright. SU2's defaults are left unassumed."""
    options = dict(re.findall(r"^\s*(\w+)\s*=\s*([^\s%]+)", text, re.MULTILINE))
    given = dict(_numbers(options))
    solver = options.get("SOLVER", "")
    if solver not in ("EULER", "NAVIER_STOKES", "RANS") or options.get("SYSTEM_MEASUREMENTS") == "US":
        return given
    names = {"MACH_NUMBER": "mach", "AOA": "alpha", "SIDESLIP_ANGLE": "beta", "REF_AREA": "reference_area"}
    numbers = {name: given[option] for option, name in names.items() if option in given}
    is_air = options.get("FLUID_MODEL", "STANDARD_AIR") == "STANDARD_AIR"
    if is_air and "mach" in numbers and given.get("FREESTREAM_TEMPERATURE", 0) > 0:
        energy = 287.058 * given["FREESTREAM_TEMPERATURE"]
        numbers["speed"] = numbers["mach"] * math.sqrt(1.4 * energy)
        # Otherwise SU2 ignores the given pressure, and takes the density from the Reynolds number.
        if "FREESTREAM_PRESSURE" in given and (solver == "EULER" or options.get("INIT_OPTION") == "TD_CONDITIONS"):
            numbers |= {"pressure": given["FREESTREAM_PRESSURE"], "density": given["FREESTREAM_PRESSURE"] / energy}
    return numbers
