"""CSV tables as people and spreadsheets write them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from data_pipelines.errors import InputError, require
from data_pipelines.files import atomic

MAX_BYTES = 50_000_000
SEPARATORS = ";\t|,"  # the comma comes last, so that a single column may hold decimal commas
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Table:
    """Stripped cells, looked up by column name in any letter case."""

    path: Path
    columns: list[str]
    rows: dict[int, list[str]]  # by line number

    def __contains__(self, column: str) -> bool:
        return column.casefold() in _folded(self.columns)

    def texts(self, column: str) -> list[str]:
        """The cells of a column, none of which may be empty."""
        require(column in self, f"{self.path} needs a column '{column}'. Its columns are: {', '.join(self.columns)}.")
        index = _folded(self.columns).index(column.casefold())
        for line, cells in self.rows.items():
            require(cells[index], f"{self.path}, line {line}: {column} is empty. Fill it in, or remove the row.")
        return [cells[index] for cells in self.rows.values()]

    def numbers(self, column: str) -> list[float]:
        return [self._number(text, line, column) for line, text in zip(self.rows, self.texts(column), strict=True)]

    def _number(self, text: str, line: int, column: str) -> float:
        where = f"{self.path}, line {line}: {column} is '{text}'"
        digits = text.replace("−", "-")
        require(NUMBER.fullmatch(digits), f"{where}, not a number. Write it as 1234.5, without unit or grouping.")
        if THOUSANDS.fullmatch(digits):
            plain = self._decimal_marks == {","} if "," in digits else "," not in self._decimal_marks
            whole, fraction = re.split("[.,]", digits)
            require(plain, f"{where}, which is ambiguous. Write {whole}{fraction} or {whole}.{fraction}0.")
        value = float(digits.replace(",", "."))
        require(math.isfinite(value), f"{where}, which is too large. Correct it.")
        return value

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks in numbers where they cannot be grouping thousands."""
        cells = (cell for row in self.rows.values() for cell in row)
        certain = [cell for cell in cells if NUMBER.fullmatch(cell) and not THOUSANDS.fullmatch(cell)]
        return {mark for mark in ".," if any(mark in cell for cell in certain)}


def read_table(path: Path, *names: str) -> Table:
    """The table in `path`. Its header is the first line with one of `names`; a title above it is skipped."""
    require(path.is_file(), f"{path} does not exist. Give the path of a CSV file.")
    require(path.stat().st_size <= MAX_BYTES, f"{path} is over {MAX_BYTES // 10**6} MB. Split the table.")
    try:
        text = path.read_text("utf-8-sig")
        readings = [_from_header(text, separator, names) for separator in SEPARATORS]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not a CSV file in UTF-8 ({error}). Save it as 'CSV UTF-8'.") from None
    found = [rows for rows in readings if rows]
    require(found, f"{path} has no header with a column {' or '.join(names)}. Name the columns in its first line.")
    (_, header), *body = max(found, key=lambda rows: len(rows[0][1]))
    require(body, f"{path} has a header but no rows. Add a row for each case.")

    named = [index for index, name in enumerate(header) if name]
    columns = [header[index] for index in named]
    require(len(set(_folded(columns))) == len(columns), f"{path} repeats a column: {', '.join(columns)}. Rename one.")
    for line, cells in body:
        stray = next((cell for index, cell in enumerate(cells) if cell and index not in named), None)
        require(
            stray is None,
            f"{path}, line {line}: '{stray}' is in a column without a name. "
            "Name or remove that column, and write decimals with a point.",
        )
    padding = [""] * len(header)
    return Table(path, columns, {line: [(cells + padding)[index] for index in named] for line, cells in body})


def write_table(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """Write a column for every key. What a row lacks, or holds as None, stays empty."""
    rows = list(rows)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)


def _from_header(text: str, separator: str, names: Iterable[str]) -> list[tuple[int, list[str]]]:
    """The header and the filled rows below it, with their line numbers."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    wanted = set(_folded(names))
    rows: list[tuple[int, list[str]]] = []
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells) and (rows or wanted.intersection(_folded(cells))):
            rows.append((reader.line_num, cells))
    return rows


def _folded(names: Iterable[str]) -> list[str]:
    return [name.casefold() for name in names]


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
