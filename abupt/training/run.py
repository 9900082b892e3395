"""Start a run, resume it, or find it done."""

import logging
import signal
from contextlib import nullcontext

import torch

from abupt import ranks
from abupt.config import TrainConfig
from abupt.hardware import choose_compile, choose_device, choose_dtype
from abupt.loading import read_checkpoint, read_weights
from abupt.setup import Setup
from abupt.training.cost import cpu_hours
from abupt.training.data import Batches, Resumed, loader
from abupt.training.folder import RunFolder
from abupt.training.history import History, rewind_history
from abupt.training.module import Training
from abupt.training.saving import Saving
from abupt.training.shortage import advising
from abupt.training.signals import leave, on_stop
from abupt.training.staging import local_copy
from abupt.training.tracking import Tracker
from abupt.training.trainer import count_workers, make_trainer
from abupt.training.validation import validate
from data_pipelines.errors import require
from data_pipelines.prepare import prepare
from data_pipelines.splits import Splits
from data_pipelines.store import Store

log = logging.getLogger(__name__)
LONGEST_UNASKED = 12  # hours on a CPU


def train(config: TrainConfig) -> Store:
    """Leave the trained model in `config.run_dir`, and return the store that it was trained from."""
    folder, device = RunFolder(config.run_dir), choose_device(config.trainer.device)
    folder.check(config)
    if device.type == "cpu" and config.trainer.device == "auto":
        _refuse_endless_run(config)
    ranks.join(device.type)
    with advising(folder):
        store, splits = prepare(config.dataset)
        with folder.occupied():
            folder.check(config)  # again, as another run may have used the folder during the conversion
            setup, done = ranks.on_first(lambda: _open(config, store, splits))
            if done >= config.trainer.max_steps:
                log.info("%s has finished its %d steps.", folder.path, done)
                return store
            used = setup.splits["train"] + setup.splits["validation"]
            source = local_copy(store, used) if config.trainer.copy_store else nullcontext(store)
            with source as cases, Tracker(config) as tracker:
                _fit(config, setup, cases, device, done, tracker)
    return store


def _open(config: TrainConfig, store: Store, splits: Splits) -> tuple[Setup, int]:
    """Bring the folder to the state of its checkpoint, and return the setup and the number of steps done."""
    folder = RunFolder(config.run_dir)
    if folder.checkpoint.exists():
        setup, _, done = read_checkpoint(folder.checkpoint)
    else:
        empty = " or ".join(split for split, names in splits.items() if not names)
        require(not empty, f"{store.path} has too few cases: none of those chosen is for {empty}. Give or choose more.")
        setup, done = Setup.of(config, store, splits), 0
        if config.init:
            setup = setup.starting_from(read_weights(config.init)[0], store)
    if done < config.trainer.max_steps:
        folder.record(config)
        rewind_history(folder.metrics, done)
    return setup, done


def _fit(config: TrainConfig, setup: Setup, store: Store, device: torch.device, done: int, tracker: Tracker) -> None:
    folder, settings = RunFolder(config.run_dir), config.trainer
    dtype, workers = choose_dtype(settings.precision, device, setup.model.dim), count_workers(settings, device)
    compile = choose_compile(settings, device)
    torch.manual_seed(config.seed)
    weights = read_weights(config.init)[1] if config.init and not done else None
    module = Training(setup, config.optimizer, settings.max_steps, dtype, compile, weights)
    log.info(
        "Training %.2f M parameters on %d cases, %d at a step, on %d %s in %s, from step %d of %d, in %s.",
        sum(parameter.numel() for parameter in module.model.parameters()) / 1e6,
        len(setup.splits["train"]),
        settings.batch_size * settings.accumulate * ranks.count(),
        ranks.count(),
        ("GPU" if device.type == "cuda" else "CPU") + "s" * (ranks.count() > 1),
        str(dtype).removeprefix("torch."),
        done,
        settings.max_steps,
        folder.path,
    )
    batches = Batches(store, setup.splits["train"], setup, settings.batch_size, config.seed)
    # Dealt out in turn, so that n ranks see in each step what one would that accumulates n times as many batches.
    own = range(ranks.index(), settings.max_steps * settings.accumulate * ranks.count(), ranks.count())
    history = History(folder.metrics, batches, tracker.add)
    saving = Saving(folder, settings, history, lambda: validate(module, store, workers))
    trainer = make_trainer(settings, device, dtype, [history, saving])
    with on_stop(saving.request_stop):
        trainer.fit(
            module,
            loader(batches, Resumed(own, done * settings.accumulate), workers, device),
            ckpt_path=folder.checkpoint if done else None,
            weights_only=True,
        )
        (stop,) = ranks.highest(saving.signal)
    if stop:
        log.info("Saved step %d on %s. The same command resumes.", trainer.global_step, signal.Signals(stop).name)
        leave(stop)


def _refuse_endless_run(config: TrainConfig) -> None:
    hours = cpu_hours(config)
    require(
        hours < LONGEST_UNASKED,
        f"There is no GPU here, and on this CPU the run would take at least {hours / 24:,.1f} days. "
        "Add experiment=cpu for a model that trains in ten minutes, or trainer.device=cpu to go ahead.",
    )
