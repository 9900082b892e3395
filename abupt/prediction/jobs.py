"""Which geometries to predict, in which conditions, and under which names."""

import glob
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abupt.prediction.conditions import combinations
from abupt.prediction.geometry import SUFFIXES, is_geometry, unpacked
from data_pipelines.errors import require
from data_pipelines.tables import NUMBER, read_table

FILE_COLUMNS = ("geometry", "file")
NAME_COLUMNS = ("name", "design", "case", "id")


@dataclass
class Job:
    name: str  # the start of its files' names
    files: list[Path]  # that form one body
    conditions: dict[str, Any]


def find_files(patterns: Iterable[str]) -> list[Path]:
    """Files, folders and globs. A file that is absent is kept, so that it costs its own row alone."""
    files = []
    for pattern in patterns:
        path = Path(pattern).expanduser()
        if path.is_dir():
            found = [file for file in sorted(path.iterdir()) if is_geometry(file) and not file.name.startswith(".")]
        elif path.exists() or glob.escape(pattern) == pattern:
            found = [path]
        else:
            found = [Path(file) for file in sorted(glob.glob(str(path), recursive=True)) if is_geometry(Path(file))]  # noqa: PTH207
        require(found, f"{pattern} has no geometry file ({', '.join(SUFFIXES)}). Check the path.")
        files += found
    return list(dict.fromkeys(files))


def jobs_for(bodies: list[list[Path]], conditions: Mapping[str, Any]) -> list[Job]:
    """Every body in every combination of the conditions."""
    names = _shortest_names([files[0] for files in bodies])
    return _named_apart(
        [
            Job(name, files, chosen)
            for name, files in zip(names, bodies, strict=True)
            for chosen in combinations(conditions)
        ]
    )


def jobs_in(path: Path, conditions: Mapping[str, Any], known: Collection[str]) -> list[Job]:
    """A job for each row of a CSV, whose files are relative to it. `conditions` apply to every row."""
    table = read_table(path, *FILE_COLUMNS)
    file_column = next(column for column in FILE_COLUMNS if column in table)
    files = [path.parent / Path(text.replace("\\", "/")).expanduser() for text in table.texts(file_column)]
    name_column = next((column for column in NAME_COLUMNS if column in table), None)
    names = table.texts(name_column) if name_column else _shortest_names(files)
    columns = {}
    for index, column in enumerate(table.columns):
        is_numeric = any(NUMBER.fullmatch(row[index]) for row in table.rows.values())
        if column.casefold() in map(str.casefold, known):
            columns[column] = table.numbers(column)
        else:  # notes are passed over, but numbers could be a condition that the user expects to matter
            require(
                not is_numeric or column.casefold() in FILE_COLUMNS + NAME_COLUMNS,
                f"{path} has a column '{column}', but the model was not trained on that condition. Remove it. "
                f"The model takes: {', '.join(known) or 'none'}.",
            )
    twice = [name for name in conditions if name in table]
    require(not twice, f"{', '.join(twice)} is both in {path} and in the command. Remove one.")
    return _named_apart(
        [
            Job(name, [file], chosen | {column: values[row] for column, values in columns.items()})
            for row, (name, file) in enumerate(zip(names, files, strict=True))
            for chosen in combinations(conditions)
        ]
    )


def _shortest_names(files: list[Path]) -> list[str]:
    """Each file's stem, with its folders in front where another file has the same stem."""
    paths = [unpacked(Path(os.path.normpath(file.absolute()))).with_suffix("") for file in files]
    stems = Counter(path.name for path in set(paths))
    root = os.path.commonpath(path.parent for path in paths)
    return [path.name if stems[path.name] == 1 else "_".join(path.relative_to(root).parts) for path in paths]


def _named_apart(jobs: list[Job]) -> list[Job]:
    """Make names safe in a path. Add the conditions to one that recurs, and a number if that is not enough."""
    counts, taken = Counter(job.name for job in jobs), set()
    for job in jobs:
        varied = [f"{key}{value:g}" for key, value in job.conditions.items() if isinstance(value, int | float)]
        stem = re.sub(r"[^\w.+-]", "_", "_".join([job.name, *varied * (counts[job.name] > 1)])).lstrip(".")[:150]
        job.name = next(name for name in _numbered(stem) if name.casefold() not in taken)
        taken.add(job.name.casefold())
    return jobs


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    for number in range(2, 2**31):
        yield f"{stem}_{number}"
