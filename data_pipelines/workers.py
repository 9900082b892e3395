"""Workers that each lock, fetch, convert and delete a case in turn, so that downloads overlap conversion."""

import shutil
import warnings
from collections.abc import Generator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from pathlib import Path

import joblib
import psutil
from filelock import Timeout

from data_pipelines.convert import convert
from data_pipelines.errors import InputError, Unreachable, require
from data_pipelines.files import remove
from data_pipelines.plan import Job
from data_pipelines.sources import Commit, Folder
from data_pipelines.spec import DatasetSpec
from data_pipelines.store import Store

MOST_WORKERS = 4  # unless asked for: each holds a raw case on disk and in memory
WORTH_A_WORKER = 10**9  # bytes of raw files, below which starting one takes longer than it saves


def count_workers(jobs: list[Job], fetcher: Folder | Commit, spec: DatasetSpec) -> int:
    if spec.workers:
        return spec.workers
    sizes = [job.size for job in jobs]
    cores = joblib.cpu_count() * (2 if isinstance(fetcher, Commit) else 1)  # a download needs no core
    in_memory = psutil.virtual_memory().available // (3 * max(sizes) + 1)
    return max(1, min(MOST_WORKERS, cores, in_memory, sum(sizes) // WORTH_A_WORKER))


def convert_all(
    store: Store, jobs: list[Job], fetcher: Folder | Commit, spec: DatasetSpec, workers: int, wait: bool
) -> Generator[str]:
    """Yield each case's name once it is tried. Unless told to `wait`, pass over those that others hold."""
    parallel = joblib.Parallel(
        max(1, min(workers, len(jobs))), return_as="generator_unordered", batch_size=1, idle_worker_timeout=5
    )
    warnings.filterwarnings("ignore", r"\d+ tasks", module="joblib")  # its advice on stopping early, as we may
    try:
        yield from parallel(joblib.delayed(_claim)(store, job, fetcher, spec, wait) for job in jobs)
    except BrokenExecutor:
        raise InputError(
            "A worker was killed, most likely for lack of memory. Lower dataset.workers and repeat the command."
        ) from None


def _claim(store: Store, job: Job, fetcher: Folder | Commit, spec: DatasetSpec, wait: bool) -> str:
    scratch = store.scratch(job.name)
    with suppress(Timeout), store.lock(scratch.name).acquire(blocking=wait):
        if not job.is_settled(store):
            try:
                _convert(store, job, fetcher, spec, scratch)
            except Unreachable:
                raise
            except InputError as error:
                store.set_aside(job.name, job.attempt, str(error).replace(str(scratch), spec.source or ""))
            finally:
                remove(scratch)
    return job.name


def _convert(store: Store, job: Job, fetcher: Folder | Commit, spec: DatasetSpec, scratch: Path) -> None:
    require(not job.fault, job.fault)
    remove(scratch)
    root = fetcher.fetch(job.files, scratch)
    files = {pattern: _whole([root / path for path in paths], scratch) for pattern, paths in job.matches.items()}
    case = convert(job.name, files, job.parameters, spec)
    case.facts.fingerprint = job.fingerprint
    store.write(case)


def _whole(parts: list[Path], scratch: Path) -> Path:
    """The file that is given, or that was cut into NAME.00.part, NAME.01.part and so on."""
    if parts[0].suffix != ".part":
        return parts[0]
    whole = scratch / parts[0].name.rsplit(".", 2)[0]
    scratch.mkdir(parents=True, exist_ok=True)
    with whole.open("wb") as target:
        for part in parts:
            with part.open("rb") as source:
                shutil.copyfileobj(source, target)
            if part.is_relative_to(scratch):
                part.unlink()
    return whole
