"""`logger=wandb`: a mirror of the run folder. The folder is the record, so no failure of wandb stops a run."""

__lazy_modules__ = ["wandb"]

import logging
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import wandb
import yaml

from abupt import ranks
from abupt.config import TrainConfig
from abupt.training.folder import RunFolder
from abupt.training.history import Row, read_history
from data_pipelines.files import read_json, remove, write_json

log = logging.getLogger(__name__)
POINTS = 2000  # of a curve, about; each is the mean of the steps since the one before
PATIENCE = 30  # seconds, for the server at either end of a session


class Tracker:
    """One wandb run for all the sessions of a run folder. It does nothing unless asked for, or off the first rank.

    Each session replays metrics.csv. Online, the points that the server has are left out. Offline sessions cannot be
    merged, so the new one, which holds the whole history, replaces the one before.
    """

    def __init__(self, config: TrainConfig) -> None:
        self.config, self.folder = config, RunFolder(config.run_dir)
        self.wanted = config.logger == "wandb" and ranks.index() == 0
        self.run: Any = None
        self.rows: list[Row] = []

    def __enter__(self) -> Self:
        if self.wanted:
            os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # or it reports to its makers, even offline
            with self._carrying_on():
                self.run = self._open()
                self.sent = self.run.summary.get("_step", 0)  # `run.step` is 0 until something is logged
                for row in read_history(self.folder.metrics):
                    self.add(row)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if self.wanted:
            with self._carrying_on():
                wandb.finish(exit_code=int(failure is not None))
            with suppress(Exception, SystemExit):  # a helper process that has died is not this run's failure
                wandb.teardown()

    def add(self, row: Row) -> None:
        if not self.run:
            return
        self.rows.append(row)
        step = int(row["step"])
        if "validation_loss" in row or step % max(1, self.config.trainer.max_steps // POINTS) == 0:
            rows, self.rows = self.rows, []
            self._log(step, row | {name: fmean(row[name] for row in rows) for name in ("loss", "gradient_norm")})

    def add_evaluation(self, metrics: dict[str, Any], output: Path) -> None:
        if self.run:
            with self._carrying_on():
                figures = {f"figures/{file.stem}": wandb.Image(file) for file in sorted(output.rglob("*.png"))}
                self._log(self.config.trainer.max_steps + 1, {"test": metrics, **figures})

    def _log(self, step: int, values: dict[str, Any]) -> None:
        if step > self.sent:
            with self._carrying_on():
                self.run.log(values, step=step, commit=True)

    def _open(self) -> Any:
        home = self.folder.path / "wandb"
        if not (home / "id.json").exists():
            write_json(home / "id.json", uuid.uuid4().hex)
        name = read_json(home / "id.json")
        for session in home.glob(f"offline-run-*-{name}"):
            remove(session)
        if self.config.wandb.mode == "online":
            try:
                if wandb.login(prompt=False, verify=False):
                    return self._start(name, mode="online", resume="allow")
                log.warning("wandb has no key, so it logs offline. Run `wandb login`, or set WANDB_API_KEY.")
            except wandb.Error as error:
                log.warning("wandb logs offline, as it could not go online: %s", error)
                wandb.teardown()  # the failed attempt still holds the run's id
        return self._start(name, mode="offline")

    def _start(self, name: str, **options: Any) -> Any:
        return wandb.init(
            id=name,
            name=self.folder.path.resolve().name,
            dir=self.folder.path,
            project=self.config.wandb.project,
            entity=self.config.wandb.entity,
            config=yaml.safe_load(self.folder.config.read_text()),
            settings=wandb.Settings(
                init_timeout=PATIENCE,
                finish_timeout=PATIENCE,
                quiet=True,
                console="off",
                disable_git=True,
                save_code=False,
            ),
            **options,
        )

    @contextmanager
    def _carrying_on(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # such as its helper process dying of the SIGTERM that the run is saving for
            self.run = None
            log.warning("wandb failed, and will catch up from %s at the next start: %s", self.folder.metrics, error)
