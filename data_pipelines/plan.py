"""Which cases a data set selects, and which files make up each. No mesh is opened."""

import glob
import math
import posixpath
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import batched, islice
from pathlib import Path, PurePosixPath

from data_pipelines.errors import InputError, Unreachable, require
from data_pipelines.files import digest
from data_pipelines.progress import progress
from data_pipelines.records import CaseTable, look_up, read_numbers
from data_pipelines.sources import File, Repository, Source
from data_pipelines.spec import DatasetSpec
from data_pipelines.splits import natural
from data_pipelines.store import Store

INDEXES = (".vtm", ".vtmb", ".pvtu", ".pvtp", ".pvd", ".series", ".case", ".encas", ".xdmf", ".foam", "controlDict")
SUFFIX = re.compile(r"\.[A-Za-z]\w*$")  # a pattern of cases that has one matches files; any other, folders
OUTPUTS = ("stores", "runs")  # our own, where commands are run inside the source
REQUESTS = 8  # for small files at a time


@dataclass
class Job:
    """A case to convert."""

    name: str
    parameters: dict[str, float] = field(default_factory=dict)
    matches: dict[str, list[str]] = field(default_factory=dict)  # for each pattern, one file or the parts of one
    files: dict[str, File] = field(default_factory=dict)  # those, and the files that they refer to
    fault: str = ""  # what already keeps it from converting
    fingerprint: str = ""  # of all that decides what the converted case holds
    attempt: str = ""  # of all that decides whether it converts

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())

    def is_stored(self, store: Store) -> bool:
        with suppress(FileNotFoundError):
            return store.facts(self.name).fingerprint == self.fingerprint and not store.fault(self.name)
        return False

    def reason(self, store: Store) -> str | None:
        """Why this very attempt was set aside, if it was."""
        fault = store.fault(self.name)
        return fault["reason"] if fault and fault["attempt"] == self.attempt else None

    def is_settled(self, store: Store) -> bool:
        return self.is_stored(store) or bool(self.reason(store))


def find_cases(source: Source, patterns: list[str]) -> dict[str, str]:
    """The path of each case, by its name. A case that is a file is named without the suffix."""
    paths = {
        posixpath.normpath(path)
        for pattern in patterns
        for path in source.glob(pattern)
        if source.is_file(path) == bool(SUFFIX.search(pattern)) and (path not in OUTPUTS or path == pattern)
    }
    require(paths, f"{source} has no case folder like {' or '.join(patterns)}. Correct dataset.source or .cases.")
    names = {posixpath.splitext(path)[0] if source.is_file(path) else path: path for path in sorted(paths)}
    require(len(names) == len(paths), "dataset.cases matches several files of one case. Add the suffix of one.")
    require(
        not any(name.startswith(("/", "../")) or name == ".." for name in names),
        "dataset.cases must lie below dataset.source. Choose a source further up.",
    )
    return {Path(str(source)).resolve().name if name == "." else name: path for name, path in names.items()}


def plan(source: Source, cases: dict[str, str], spec: DatasetSpec) -> list[Job]:
    """The first `max_cases` of `cases` that pass the filter. Only their parameters are fetched to find out."""
    table = None
    if spec.table:
        named = [value for value in (*vars(spec.freestream).values(), spec.reference_area) if isinstance(value, str)]
        table = CaseTable(
            source.record(spec.table), spec.table_key, list(cases), [*named, *spec.conditions, *spec.only]
        )
    recipe = digest(spec.recipe())

    def job(name: str) -> Job | None:
        try:
            found = _job(source, name, cases[name], table, spec)
        except Unreachable:
            raise
        except InputError as error:
            found = Job(name, fault=str(error))
        if found:
            found.fingerprint = digest([recipe, found.parameters, found.files, found.fault])
            found.attempt = digest([found.fingerprint, spec.force_tolerance])
        return found

    def jobs() -> Iterator[Job | None]:
        with ThreadPoolExecutor(REQUESTS) as pool:
            for names in batched(progress(cases, "selecting"), REQUESTS, strict=False):
                yield from (pool.map if isinstance(source, Repository) else map)(job, names)

    return list(islice(filter(None, jobs()), spec.max_cases))


def is_selected(spec: DatasetSpec, parameters: dict[str, float], origin: object) -> bool:
    return all(math.isclose(look_up(key, parameters, origin), value, rel_tol=1e-4) for key, value in spec.only.items())


def _job(source: Source, name: str, path: str, table: CaseTable | None, spec: DatasetSpec) -> Job | None:
    job = Job(name, table.row(name) if table else {})
    origin = spec.table or "The case, as neither dataset.parameters nor dataset.table is set,"
    if spec.parameters:
        origin = _match(source, path, spec.parameters, None)[0]
        job.parameters |= read_numbers(source.record(origin))
    if not is_selected(spec, job.parameters, origin):
        return None
    for value in (*vars(spec.freestream).values(), spec.reference_area, *spec.conditions):
        look_up(value, job.parameters, origin)
    job.matches = {pattern: _match(source, path, pattern, spec.time) for pattern in spec.files()}
    paths = {file for files in job.matches.values() for file in files}
    for index in [file for file in paths if file.endswith(INDEXES)]:
        paths.update(_referred_to(source, index, source.is_file(path)))
    job.files = {file: source.describe(file) for file in sorted(paths)}
    return job


def _match(source: Source, case: str, pattern: str, time: float | str | None) -> list[str]:
    """The file of a case that `pattern` means, or its parts in order."""
    folder, stem = (PurePosixPath(case).parent, PurePosixPath(case).stem) if source.is_file(case) else (case, None)
    pattern = pattern.replace("{case}", glob.escape(stem or PurePosixPath(case).name))
    full = posixpath.normpath(posixpath.join(glob.escape(str(folder)), pattern))
    files = sorted(filter(source.is_file, source.glob(full)), key=natural)
    if not files:
        parts = sorted(source.glob(f"{full}.*.part"), key=natural)
        require(parts, f"{source}/{full} does not exist. Copy it there, or correct the data set's settings.")
        return parts
    if len(files) > 1:
        several = f"{source}/{full} matches {len(files)} files, such as {files[0]} and {files[-1]}."
        require(len({natural(file)[::2] for file in files}) == 1, f"{several} Narrow the pattern, or list each.")
        require(time is not None, f"{several} If they are time steps, set dataset.time to last or to a number.")
        files = files[-1:] if time == "last" else [file for file in files if _step(file, files) == time]
        require(len(files) == 1, f"{several} None is numbered {time}. Correct dataset.time.")
    return files


def _step(file: str, files: list[str]) -> float:
    """The number in which the names of `files` differ."""
    numbers = [natural(other)[1::2] for other in files]
    return next(own for own, *each in zip(natural(file)[1::2], *numbers, strict=True) if len(set(each)) > 1)


def _referred_to(source: Source, index: str, shares_folder: bool) -> Iterator[str]:
    """The files that an index file may name: all in and below its folder, or its namesakes if cases share that."""
    path = PurePosixPath(glob.escape(re.sub("system/controlDict$", "controlDict", index)))
    patterns = [path.stem, f"{path.stem}[!0-9]*"] if shares_folder else ["*"]
    pending = [found for pattern in patterns for found in source.glob(str(path.parent / pattern))]
    while pending:
        found = pending.pop()
        if source.is_file(found):
            yield found
        elif found not in OUTPUTS and not source.is_file(f"{found}/store.json"):
            pending += source.glob(f"{glob.escape(found)}/*")
