"""Convert cases into a store. Any number of processes may do so at once: each case goes to whoever locks it."""

import logging
import shutil
from collections.abc import Generator
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from pathlib import Path

import joblib
import psutil
from filelock import Timeout

from data_pipelines.errors import InputError, Unreachable, require
from data_pipelines.files import remove
from data_pipelines.plan import Job
from data_pipelines.progress import progress
from data_pipelines.sources import Commit, Folder
from data_pipelines.spec import DatasetSpec
from data_pipelines.store import Store

log = logging.getLogger(__name__)
MOST_WORKERS = 4  # unless asked for: each holds a raw case on disk and in memory
WORTH_A_WORKER = 10**9  # bytes of raw files, below which starting one takes longer than it saves
HOPELESS = 5  # bad cases, with no good one among them


def fill(store: Store, jobs: list[Job], fetcher: Folder | Commit, spec: DatasetSpec) -> list[str]:
    """Return the names of the good cases, once all of `jobs` are converted or set aside, by whichever process."""
    good: list[str] = []
    faults: dict[str, str] = {}

    def count(job: Job) -> bool:
        if reason := _fault(store, job, spec):
            faults[job.name] = reason
            is_hopeless = not good and len(faults) >= min(HOPELESS, len(jobs)) and spec.max_set_aside < 1
            if is_hopeless or len(faults) > max(1, spec.max_set_aside * len(jobs)):
                raise InputError(_stopped(faults, len(jobs), store))
        elif _is_stored(store, job):
            good.append(job.name)
        else:
            return False
        return True

    pending = {job.name: job for job in jobs if not count(job)}
    try:
        if pending:
            workers = _count_workers(list(pending.values()), fetcher, spec)
            if isinstance(fetcher, Commit):
                _announce(store, list(pending.values()), workers, spec)
            with progress(None, "converting", total=len(pending)) as bar:
                for wait in (False, True):  # first the cases that are free, then those that others held
                    with closing(_run(store, list(pending.values()), fetcher, spec, workers, wait)) as tried:
                        for name in tried:
                            if count(pending[name]):
                                del pending[name]
                                bar.update()
    finally:
        _sweep(store)
    require(not pending, f"Another process fills {store.path} from other files or settings. Give each its own store.")
    require(good, f"Every case was set aside. The reasons are in {store.path / 'set_aside'}.")
    for name, reason in sorted(faults.items()):
        log.warning("Set aside %s: %s", name, reason)
    return sorted(good)


def is_settled(store: Store, job: Job, spec: DatasetSpec) -> bool:
    return bool(_fault(store, job, spec)) or _is_stored(store, job)


def _is_stored(store: Store, job: Job) -> bool:
    with suppress(FileNotFoundError):
        return store.facts(job.name).fingerprint == job.fingerprint and not store.fault(job.name)
    return False


def _fault(store: Store, job: Job, spec: DatasetSpec) -> str | None:
    fault = store.fault(job.name)
    return fault["reason"] if fault and fault["attempt"] == _attempt(job, spec) else None


def _attempt(job: Job, spec: DatasetSpec) -> str:
    return f"{job.fingerprint} {spec.force_tolerance}"


def _stopped(faults: dict[str, str], count: int, store: Store) -> str:
    name, reason = next(iter(faults.items()))
    return f"{name}: {reason}" + (count > 1) * (
        f"\nStopped, as {len(faults)} of {count} cases failed; the others are kept. The reasons are in "
        f"{store.path / 'set_aside'}. To go on without those cases, raise dataset.max_set_aside, up to 1."
    )


def _run(
    store: Store, jobs: list[Job], fetcher: Folder | Commit, spec: DatasetSpec, workers: int, wait: bool
) -> Generator[str]:
    """Each worker downloads and converts in turn, so that one's download overlaps another's conversion."""
    parallel = joblib.Parallel(
        max(1, min(workers, len(jobs))), return_as="generator_unordered", batch_size=1, idle_worker_timeout=5
    )
    try:
        yield from parallel(joblib.delayed(_claim)(store, job, fetcher, spec, wait) for job in jobs)
    except BrokenExecutor:
        raise InputError(
            "A worker was killed, most likely for lack of memory. Lower dataset.workers and repeat the command."
        ) from None


def _claim(store: Store, job: Job, fetcher: Folder | Commit, spec: DatasetSpec, wait: bool) -> str:
    scratch = store.scratch(job.name)
    with suppress(Timeout), store.lock(scratch.name).acquire(blocking=wait):
        if not is_settled(store, job, spec):
            try:
                _convert(store, job, fetcher, spec, scratch)
            except Unreachable:
                raise
            except InputError as error:
                store.set_aside(job.name, _attempt(job, spec), str(error).replace(str(scratch), spec.source or ""))
            finally:
                remove(scratch)
    return job.name


def _convert(store: Store, job: Job, fetcher: Folder | Commit, spec: DatasetSpec, scratch: Path) -> None:
    from data_pipelines.convert import convert  # not at the top: a full store needs no VTK, on Python 3.12 either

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


def _sweep(store: Store) -> None:
    """Delete the raw files that killed processes left."""
    for scratch in store.scratch("").parent.glob("*"):
        with suppress(Timeout), store.lock(scratch.name).acquire(blocking=False):
            remove(scratch)


def _count_workers(jobs: list[Job], fetcher: Folder | Commit, spec: DatasetSpec) -> int:
    if spec.workers:
        return spec.workers
    sizes = [job.size for job in jobs]
    cores = joblib.cpu_count() * (2 if isinstance(fetcher, Commit) else 1)  # a download needs no core
    in_memory = psutil.virtual_memory().available // (3 * max(sizes) + 1)
    return max(1, min(MOST_WORKERS, cores, in_memory, sum(sizes) // WORTH_A_WORKER))


def _announce(store: Store, jobs: list[Job], workers: int, spec: DatasetSpec) -> None:
    """Say what the download takes, and stop if the disk cannot hold it."""
    # A stored surface is about twice the size of its file; a volume shrinks to the share of its points that is kept.
    stored = 0.0
    for job in jobs:
        volume = sum(job.files[path].size for path in job.matches.get(spec.volume.file, [])) if spec.volume else 0
        stored += 2 * (job.size - volume) + (spec.volume.fraction * volume if spec.volume else 0) + 4e6
    passing, free = sum(sorted(job.size for job in jobs)[-workers:]), shutil.disk_usage(store.path).free
    need = f"about {_bytes(stored)} in {store.path}, and up to {_bytes(passing)} for raw files on their way"
    log.info("Downloading %s for %d cases. They need %s.", _bytes(sum(job.size for job in jobs)), len(jobs), need)
    require(
        stored + passing <= free,
        f"The disk is too small: {len(jobs)} cases need {need}, but {_bytes(free)} is free. "
        "Put dataset.store on a larger disk, or lower dataset.max_cases.",
    )


def _bytes(count: float) -> str:
    power = min(4, max(1, (len(str(int(count))) - 1) // 3))
    return f"{count / 1000**power:.1f} {'kMGT'[power - 1]}B"
