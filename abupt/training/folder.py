"""A run folder, which belongs to one config and to one command at a time."""

__lazy_modules__ = ["data_pipelines.prepare", "filelock"]

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml
from filelock import FileLock, Timeout

from abupt import ranks
from abupt.config import TrainConfig, as_yaml
from abupt.model_file import NAME
from data_pipelines.errors import InputError, require
from data_pipelines.files import atomic
from data_pipelines.prepare import store_of
from data_pipelines.spec import HANDLING

# These say where and how fast a run goes, not what it computes, so they may change between resumes.
INCIDENTAL = {
    "report",
    "run_dir",
    *(f"dataset.{name}" for name in HANDLING),
    "logger",
    *(f"wandb.{name}" for name in ("mode", "project", "entity")),
    *(f"trainer.{name}" for name in ("device", "compile", "workers", "save_minutes", "copy_store")),
}


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def holding(cls, model: Path) -> Self:
        """The folder of a model that is given as a folder, a model file or a checkpoint."""
        folder = model if model.is_dir() else model.parent
        return cls(folder.parent if folder.name == "checkpoints" else folder)

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def metrics(self) -> Path:
        return self.path / "metrics.csv"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoints" / "last.ckpt"

    @property
    def model(self) -> Path:
        return self.path / NAME

    @property
    def evaluation(self) -> Path:
        return self.path / "evaluation"

    @contextmanager
    def occupied(self) -> Iterator[None]:
        """Keep other commands out. The system frees the lock however its holder ends."""
        lock = FileLock(self.path / ".lock", blocking=False)

        def acquire() -> None:
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another process is running in {self.path}. Wait for it, or choose another run_dir."
                ) from None

        ranks.on_first(acquire)
        try:
            yield
        finally:
            lock.release()

    def check(self, config: TrainConfig) -> None:
        """Refuse a config other than the one that the saved work was done with."""
        if not (self.checkpoint.exists() or self.model.exists()):
            return
        require(self.config.exists(), f"{self.path} holds a model but no config.yaml. Choose another run_dir.")
        old, new = (dict(_flatten(yaml.safe_load(text))) for text in (self.config.read_text(), _to_yaml(config)))
        changes = [
            f"{key} was {old[key]}, is now {value}"
            for key, value in new.items()
            if key not in INCIDENTAL and old.get(key, value) != value
        ]
        require(
            not changes,
            f"{self.path} holds a run with other settings: {'; '.join(changes[:5])}. "
            "Choose another run_dir, or repeat the first command to resume.",
        )

    def record(self, config: TrainConfig) -> None:
        with atomic(self.config) as draft:
            draft.write_text(_to_yaml(config))


def _to_yaml(config: TrainConfig) -> str:
    """With absolute paths, so that the run can be evaluated from any folder, and with the number of ranks."""
    source, store = config.dataset.source, store_of(config.dataset).path.resolve()
    source = str(Path(source).resolve()) if source and Path(source).exists() else source
    settings = as_yaml(replace(config, dataset=replace(config.dataset, source=source, store=store)))
    return f"{settings}ranks: {ranks.count()}\n"


def _flatten(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict) and key not in ("fields", "only", "forces"):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
