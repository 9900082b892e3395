"""Convert cases into a store. Any number of processes may do so at once: each case goes to whoever locks it."""

import logging
import shutil
from collections.abc import Callable
from contextlib import closing, suppress

from filelock import Timeout

from data_pipelines.errors import InputError, require
from data_pipelines.files import remove
from data_pipelines.plan import Job
from data_pipelines.progress import progress
from data_pipelines.sources import Commit, Folder
from data_pipelines.spec import DatasetSpec
from data_pipelines.store import Store

log = logging.getLogger(__name__)
HOPELESS = 5  # bad cases, with no good one among them


def fill(store: Store, jobs: list[Job], fetcher: Folder | Commit, spec: DatasetSpec) -> list[str]:
    """Return the names of the good cases, once all of `jobs` are converted or set aside, by whichever process."""
    good: list[str] = []
    faults: dict[str, str] = {}

    def count(job: Job) -> bool:
        if reason := job.reason(store):
            faults[job.name] = reason
            is_hopeless = not good and len(faults) >= min(HOPELESS, len(jobs)) and spec.max_set_aside < 1
            if is_hopeless or len(faults) > max(1, spec.max_set_aside * len(jobs)):
                raise InputError(_stopped(faults, len(jobs), store))
        elif job.is_stored(store):
            good.append(job.name)
        else:
            return False
        return True

    pending = {job.name: job for job in jobs if not count(job)}
    try:
        if pending:
            _work_through(store, pending, fetcher, spec, count)
    finally:
        _sweep(store)
    require(not pending, f"Another process fills {store.path} from other files or settings. Give each its own store.")
    require(good, f"Every case was set aside. The reasons are in {store.path / 'set_aside'}.")
    for name, reason in sorted(faults.items()):
        log.warning("Set aside %s: %s", name, reason)
    return sorted(good)


def _work_through(
    store: Store, pending: dict[str, Job], fetcher: Folder | Commit, spec: DatasetSpec, count: Callable[[Job], bool]
) -> None:
    """Take from `pending` each job that `count` finds settled."""
    # Not at the top, which Python 3.12 cannot make lazy: a full store needs no VTK.
    from data_pipelines.workers import convert_all, count_workers

    workers = count_workers(list(pending.values()), fetcher, spec)
    if isinstance(fetcher, Commit):
        _announce(store, list(pending.values()), workers, spec)
    with progress(None, "converting", total=len(pending)) as bar:
        for wait in (False, True):  # first the cases that are free, then those that others held
            with closing(convert_all(store, list(pending.values()), fetcher, spec, workers, wait)) as tried:
                for name in tried:
                    if count(pending[name]):
                        del pending[name]
                        bar.update()


def _stopped(faults: dict[str, str], count: int, store: Store) -> str:
    name, reason = next(iter(faults.items()))
    return f"{name}: {reason}" + (count > 1) * (
        f"\nStopped, as {len(faults)} of {count} cases failed; the others are kept. The reasons are in "
        f"{store.path / 'set_aside'}; delete it to try again as things are. "
        "To go on without those cases, raise dataset.max_set_aside, up to 1."
    )


def _sweep(store: Store) -> None:
    """Delete the raw files that killed processes left."""
    for scratch in store.scratch("").parent.glob("*"):
        with suppress(Timeout), store.lock(scratch.name).acquire(blocking=False):
            remove(scratch)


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
