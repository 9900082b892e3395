"""Start a run, resume it, or find it done."""

import logging

import torch

from abupt.config import TrainConfig
from abupt.hardware import choose_device, choose_dtype
from abupt.loading import read_checkpoint
from abupt.setup import Setup
from abupt.training.cost import cpu_hours
from abupt.training.data import Batches, Resumed, loader
from abupt.training.folder import RunFolder
from abupt.training.history import History
from abupt.training.module import Training
from abupt.training.saving import Saving
from abupt.training.trainer import count_workers, make_trainer
from data_pipelines.errors import require
from data_pipelines.prepare import prepare
from data_pipelines.store import Store

log = logging.getLogger(__name__)
LONGEST_UNASKED = 12  # hours on a CPU
VALIDATION_SAMPLES = 16  # at least; a small split is drawn from several times


def train(config: TrainConfig) -> Store:
    """Leave the trained model in `config.run_dir`, and return the store that it was trained from."""
    folder, device = RunFolder(config.run_dir), choose_device(config.trainer.device)
    folder.check(config)
    if device.type == "cpu" and config.trainer.device == "auto":
        _refuse_endless_run(config)
    store, splits = prepare(config.dataset)
    if folder.checkpoint.exists():
        setup, _, done = read_checkpoint(folder.checkpoint)
    else:
        require(all(splits.values()), f"{store.path} has too few cases to train, validate and test on. Give 3 or more.")
        setup, done = Setup.of(config, store, splits), 0
    if done >= config.trainer.max_steps:
        log.info("%s has finished its %d steps.", folder.path, done)
    else:
        folder.record(config)
        _fit(config, setup, store, device, done)
    return store


def _fit(config: TrainConfig, setup: Setup, store: Store, device: torch.device, done: int) -> None:
    folder, settings = RunFolder(config.run_dir), config.trainer
    dtype, workers = choose_dtype(settings.precision, device), count_workers(settings, device)
    compile = device.type == "cuda" if settings.compile is None else settings.compile
    torch.manual_seed(config.seed)
    module = Training(setup, config.optimizer, settings.max_steps, dtype, compile)
    log.info(
        "Training %.2f M parameters on %d cases, on the %s in %s, from step %d of %d, in %s.",
        sum(parameter.numel() for parameter in module.model.parameters()) / 1e6,
        len(setup.splits["train"]),
        "GPU" if device.type == "cuda" else "CPU",
        str(dtype).removeprefix("torch."),
        done,
        settings.max_steps,
        folder.path,
    )
    training = Batches(store, setup.splits["train"], setup, settings.batch_size, config.seed)
    steps = Resumed(range(settings.max_steps * settings.accumulate), done * settings.accumulate)
    held_out = setup.splits["validation"]
    samples = Resumed(range(len(held_out) * max(1, VALIDATION_SAMPLES // len(held_out))))
    history = History(folder.metrics)
    trainer = make_trainer(settings, device, dtype, [history, Saving(folder, history.note_validation)])
    trainer.fit(
        module,
        loader(training, steps, workers, device),
        loader(Batches(store, held_out, setup, batch_size=1, seed=0), samples, workers, device),
        ckpt_path=folder.checkpoint if done else None,
        weights_only=True,
    )


def _refuse_endless_run(config: TrainConfig) -> None:
    hours = cpu_hours(config)
    require(
        hours < LONGEST_UNASKED,
        f"There is no GPU here, and on this CPU the run would take at least {hours / 24:,.1f} days. "
        "Add experiment=cpu for a model that trains in ten minutes, or trainer.device=cpu to go ahead.",
    )
