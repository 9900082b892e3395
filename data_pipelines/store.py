"""Converted cases on disk: a folder of uncompressed Arrow tables for each, read through memory maps."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from filelock import BaseFileLock, FileLock

from data_pipelines.case import Case, Facts, Table
from data_pipelines.errors import InputError
from data_pipelines.files import atomic, digest, read_json, remove, write_json

FORMAT = 1
FACTS = "case.json"


@dataclass(frozen=True)
class Store:
    path: Path

    def names(self) -> list[str]:
        root = self.path / "cases"
        names = (file.parent.relative_to(root) for file in root.rglob(FACTS))
        return sorted(name.as_posix() for name in names if not name.name.startswith("."))

    def __contains__(self, name: str) -> bool:
        return (self.folder(name) / FACTS).is_file()

    def folder(self, name: str) -> Path:
        return self.path / "cases" / name

    def facts(self, name: str) -> Facts:
        return Facts.from_json(read_json(self.folder(name) / FACTS))

    def tables(self, name: str, which: Iterable[str]) -> dict[str, Table]:
        """Read-only views: nothing is read from disk until rows are touched."""
        return {table: _read_table(self.folder(name) / f"{table}.arrow") for table in which}

    def write(self, case: Case) -> None:
        with atomic(self.folder(case.facts.name)) as draft:
            draft.mkdir()
            for name, table in case.tables.items():
                _write_table(draft / f"{name}.arrow", table)
            write_json(draft / FACTS, asdict(case.facts))
        remove(self._fault_file(case.facts.name))

    def set_aside(self, name: str, attempt: str, reason: str) -> None:
        """Record why a case is not used. It is tried again when its files or the settings give another `attempt`."""
        write_json(self._fault_file(name), {"reason": reason, "attempt": attempt})

    def fault(self, name: str) -> dict[str, str] | None:
        with suppress(FileNotFoundError):
            return read_json(self._fault_file(name))
        return None

    def faults(self) -> dict[str, str]:
        """The reason for each case that is set aside."""
        root = self.path / "set_aside"
        files = sorted(root.rglob("[!.]*.json"))
        return {file.relative_to(root).with_suffix("").as_posix(): read_json(file)["reason"] for file in files}

    def lock(self, key: str = "store") -> BaseFileLock:
        """Held through the operating system, which frees it when its holder dies."""
        return FileLock(self.path / ".locks" / key, poll_interval=0.2)

    def scratch(self, name: str) -> Path:
        """For a case's raw files. It belongs to whoever holds the lock of the same name."""
        return self.path / ".raw" / digest(name)[:16]

    def _fault_file(self, name: str) -> Path:
        return self.path / "set_aside" / f"{name}.json"


def _write_table(path: Path, table: Table) -> None:
    columns = {}
    for name, values in table.items():
        flat = pa.array(values.astype(np.float32 if values.dtype.kind == "f" else np.int32, copy=False).ravel())
        columns[name] = flat if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
    batch = pa.record_batch(columns)  # a single batch keeps each column contiguous
    with pa.ipc.new_file(path, batch.schema) as writer:
        writer.write_batch(batch)


def _read_table(path: Path) -> Table:
    try:
        with pa.memory_map(str(path)) as file:
            batch = pa.ipc.open_file(file).get_batch(0)
    except (pa.ArrowInvalid, FileNotFoundError):
        raise InputError(f"{path} is missing or damaged. Delete {path.parent} to have it converted again.") from None
    return {
        name: column.flatten().to_numpy().reshape(len(column), -1) if column.type.num_fields else column.to_numpy()
        for name, column in zip(batch.schema.names, batch.columns, strict=True)
    }
