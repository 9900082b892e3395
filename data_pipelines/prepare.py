"""Bring a store up to date with its source. A store that is already so costs no VTK import and no network."""

import json
import logging
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from data_pipelines.errors import require
from data_pipelines.files import digest, read_json, write_json
from data_pipelines.fill import fill
from data_pipelines.plan import find_cases, is_selected, plan
from data_pipelines.records import read_names
from data_pipelines.sources import Folder, Repository, Source, is_repository
from data_pipelines.spec import DatasetSpec
from data_pipelines.splits import SHARES, Splits, assign, interleave
from data_pipelines.store import FORMAT, Store
from data_pipelines.summary import summarize

log = logging.getLogger(__name__)


def prepare(spec: DatasetSpec, quiet: bool = False) -> tuple[Store, Splits]:
    """Convert the cases that are new or changed. Return the store and the splits of the cases that `spec` selects."""
    store, was_ready = store_of(spec), True
    if spec.source is None:
        names, assigned = _as_it_stands(store, spec)
    else:
        source = _open(spec.source, spec, store)
        cases = find_cases(source, spec.cases)
        with store.lock():
            _check_origin(store, spec)
            published = _published(source, list(cases), spec)
            open_splits = [split for split in SHARES if split not in (spec.split or ())]
            usable = interleave(cases if open_splits else published, published)
            jobs = plan(source, {name: cases[name] for name in usable}, spec)
        require(jobs, f"No case has {spec.only}. Choose another dataset, or change dataset.only.")
        was_ready = all(job.is_settled(store) for job in jobs)
        names = fill(store, jobs, source.fetcher(), spec)
        with store.lock():
            assigned = _extend_splits(store, names, published, open_splits, spec.split_seed)
    splits = {split: [name for name in names if assigned.get(name) == split] for split in SHARES}
    if not (was_ready or quiet):
        log.info("%s\n", summarize(store, splits))
    return store, splits


def store_of(spec: DatasetSpec) -> Store:
    """`spec.store`, or else a folder that no other source or recipe shares."""
    return Store(spec.store or Path("stores") / f"{spec.name}-{digest(_origin(spec))[:8]}")


def _open(source: str, spec: DatasetSpec, store: Store) -> Source:
    if is_repository(source):
        with store.lock():
            _check_origin(store, spec)
            return Repository(source, spec.revision, store)
    folder = Path(source).expanduser()
    require(folder.is_dir(), f"dataset.source={source} is not a folder. Give the folder that holds the cases.")
    return Folder(folder)


def _as_it_stands(store: Store, spec: DatasetSpec) -> tuple[list[str], dict[str, str]]:
    file = store.path / "splits.json"
    require(file.exists(), f"{store.path} holds no finished conversion. Give dataset.source to fill it.")
    _check_origin(store, spec)
    assigned = read_json(file)
    names = [name for name in store.names() if name in assigned and not store.fault(name)]
    names = [name for name in interleave(names, assigned) if is_selected(spec, store.facts(name).parameters, name)]
    require(names, f"{store.path} has no case with {spec.only}. Choose another dataset, or change dataset.only.")
    return sorted(names[: spec.max_cases]), assigned


def _origin(spec: DatasetSpec) -> dict[str, Any]:
    source = spec.source
    if source and not is_repository(source):
        source = str(Path(source).expanduser().resolve())
    return {"source": source, **spec.recipe()}


def _check_origin(store: Store, spec: DatasetSpec) -> None:
    """Refuse to mix cases that came from elsewhere, or were converted in another way."""
    file, origin = store.path / "store.json", _origin(spec)
    if spec.source and not store.names():
        dataset = json.loads(json.dumps(asdict(spec), default=str))
        return write_json(file, {"format": FORMAT, "origin": origin, "dataset": dataset})
    stored = read_json(file)
    require(stored["format"] <= FORMAT, f"{store.path} was written by a newer abupt. Upgrade abupt to open it.")
    compared = origin if spec.source else spec.recipe()
    changed = [key for key, value in compared.items() if _set(stored["origin"].get(key, value)) != _set(value)]
    return require(
        not changed,
        f"{store.path} was filled with another dataset.{' and dataset.'.join(changed)} (see {file}). "
        "Choose another dataset.store, or delete this one to convert again.",
    )


def _set(settings: Any) -> Any:
    """Without the options that are off, so that a store outlives the addition of one."""
    return {key: _set(value) for key, value in settings.items() if value} if isinstance(settings, dict) else settings


def _published(source: Source, names: list[str], spec: DatasetSpec) -> dict[str, str]:
    """The split of each case that the data set's publishers placed."""
    placed = {}
    for split, where in (spec.split or {}).items():
        members = set()
        if where.file:
            require(
                Path(where.file).is_absolute() or source.is_file(where.file),
                f"{source} has no {where.file}, which holds the published split. "
                "Copy it there, or set dataset.split=null for a random one.",
            )
            members = set(read_names(source.record(where.file), where.key))
        for name in names:
            if members & {name, name.rpartition("/")[2]} or fnmatchcase(name, where.cases or ""):
                require(name not in placed, f"dataset.split puts {name} in two splits. Remove it from one.")
                placed[name] = split
    if set(spec.split or ()) == set(SHARES) and len(placed) < len(names):
        require(placed, f"dataset.split names none of the cases, such as {names[0]}. Correct it, or set it to null.")
        log.info("Left out, as the published split does not list them: %d cases.", len(names) - len(placed))
    return placed


def _extend_splits(
    store: Store, names: list[str], published: dict[str, str], open_splits: list[str], seed: int
) -> dict[str, str]:
    file = store.path / "splits.json"
    earlier = read_json(file) if file.exists() else {}
    assigned = earlier | {name: published[name] for name in names if name in published}
    if set(names) - set(assigned):
        shapes = {name: store.facts(name).shape for name in {*names, *assigned} if name in store}
        assigned = assign(names, seed, assigned, shapes, open_splits)
    if assigned != earlier:
        write_json(file, assigned)
    return assigned
