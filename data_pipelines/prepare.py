"""Bring a store up to date with its source. A store that is already so costs no VTK import."""

__lazy_modules__ = ["data_pipelines.convert"]

import hashlib
import json
import logging
import math
from pathlib import Path

from filelock import FileLock

from data_pipelines.convert import convert
from data_pipelines.errors import InputError, require
from data_pipelines.files import read_json, write_json
from data_pipelines.progress import progress
from data_pipelines.records import look_up, read_parameters
from data_pipelines.spec import DatasetSpec
from data_pipelines.splits import SHARES, Splits, assign
from data_pipelines.store import FORMAT, Store

log = logging.getLogger(__name__)
MOST_SET_ASIDE = 0.1  # more bad cases than this share point to wrong settings, not to bad luck


def prepare(spec: DatasetSpec) -> tuple[Store, Splits]:
    """Convert the cases that are new or changed. Return the store and the splits of the cases that `spec` selects."""
    store = store_of(spec)
    if spec.source is None:
        require(store.names(), f"{store.path} holds no cases. Give dataset.source to fill it.")
        _check_origin(store, spec)
        names = [name for name in store.names() if _selected(spec, store.facts(name).parameters, name)]
        assigned = read_json(store.path / "splits.json")
    else:
        folders = _find_cases(Path(spec.source), spec)
        store.path.mkdir(parents=True, exist_ok=True)
        with FileLock(store.path / ".lock"):
            _check_origin(store, spec)
            names = _fill(store, folders, spec)
            assigned = _extend_splits(store, names, spec.split_seed)
    require(names, f"No case has {spec.only}. Choose another dataset, or change dataset.only.")
    return store, {split: [name for name in names if assigned.get(name) == split] for split in SHARES}


def store_of(spec: DatasetSpec) -> Store:
    """`spec.store`, or else a folder that no other source or recipe shares."""
    return Store(spec.store or Path("stores") / f"{spec.name}-{_digest(_origin(spec))[:8]}")


def _origin(spec: DatasetSpec) -> dict:
    return {"source": spec.source and str(Path(spec.source).resolve()), **spec.recipe()}


def _check_origin(store: Store, spec: DatasetSpec) -> None:
    """Refuse to mix cases that came from elsewhere, or were converted in another way."""
    file, origin = store.path / "store.json", _origin(spec)
    if not store.names():
        return write_json(file, {"format": FORMAT, "origin": origin})
    stored = read_json(file)
    require(stored["format"] <= FORMAT, f"{store.path} was written by a newer abupt. Upgrade abupt to open it.")
    compared = origin if spec.source else spec.recipe()
    changed = [f"dataset.{key}" for key, value in compared.items() if stored["origin"].get(key, value) != value]
    return require(
        not changed,
        f"{store.path} was filled with another {' and '.join(changed)} (see {file}). "
        "Choose another dataset.store, or delete this one to convert again.",
    )


def _find_cases(source: Path, spec: DatasetSpec) -> dict[str, Path]:
    require(source.is_dir(), f"dataset.source={source} is not a folder. Give the folder that holds the cases.")
    folders = sorted({folder for pattern in spec.cases for folder in source.glob(pattern) if folder.is_dir()})
    require(
        folders,
        f"{source} has no case folder like {' or '.join(spec.cases)}. Correct dataset.source or dataset.cases.",
    )
    return {folder.relative_to(source).as_posix(): folder for folder in folders}


def _fill(store: Store, folders: dict[str, Path], spec: DatasetSpec) -> list[str]:
    """The names of the selected cases that are in the store afterwards."""
    names, faults = [], []
    for name, folder in progress(folders.items(), "converting"):
        try:
            if _selected(spec, read_parameters(folder, spec), folder / (spec.parameters or "")):
                _update(store, name, folder, spec)
                names.append(name)
        except InputError as error:
            faults.append(f"{name}: {error}")
            if len(faults) > MOST_SET_ASIDE * len(folders):
                raise InputError(
                    f"{faults[0]}\nStopped, as {len(faults)} of {len(folders)} cases failed; the others are kept."
                ) from None
    for fault in faults:
        log.warning("Set aside %s", fault)
    return names


def _update(store: Store, name: str, folder: Path, spec: DatasetSpec) -> None:
    files = sorted(file for file in folder.iterdir() if file.is_file())
    fingerprint = _digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    if name not in store or store.facts(name).fingerprint != fingerprint:
        case = convert(folder, name, spec)
        case.facts.fingerprint = fingerprint
        store.write(case)


def _selected(spec: DatasetSpec, parameters: dict[str, float], origin: object) -> bool:
    return all(math.isclose(look_up(key, parameters, origin), value, rel_tol=1e-4) for key, value in spec.only.items())


def _extend_splits(store: Store, names: list[str], seed: int) -> dict[str, str]:
    file = store.path / "splits.json"
    earlier = read_json(file) if file.exists() else {}
    assigned = assign(names, seed, earlier)
    if assigned != earlier:
        write_json(file, assigned)
    return assigned


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
