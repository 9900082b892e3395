"""Running, disturbing and comparing trainings. A fault is a function that is given a MonkeyPatch to act through."""

import os
import signal
import subprocess
from functools import partial

import pytest
import torch

from abupt import ranks
from abupt import train as command
from abupt.cli import configure
from abupt.config import TrainConfig
from abupt.model_file import read_model
from abupt.setup import KIND
from abupt.training import data, run
from abupt.training.history import read_history
from abupt.training.module import Training
from tests import processes


def train(overrides, *faults, evaluate=False):
    with pytest.MonkeyPatch.context() as patch:
        for fault in faults:
            fault(patch)
        if evaluate:
            command.main(overrides)
        else:
            run.train(configure("train", TrainConfig, overrides))


def launch(folder, overrides, *faults, evaluate=False, **options):
    """Train in `folder` in other processes, and return their exit codes and their output."""
    log = folder.with_suffix(".log")
    function = partial(train, [*overrides, f"run_dir={folder}"], *faults, evaluate=evaluate)
    return processes.launch(function, log, **options), log.read_text()


def during(step, action, patch):
    """Call `action` inside each batch of `step`, between the forward and the backward pass."""
    patch.setattr(Training, "on_before_backward", lambda self, _: self.global_step + 1 == step and action())


def signal_at(step, number, rank=0):
    return partial(during, step, partial(_signal_rank, number, rank))


def _signal_rank(number, rank):
    if ranks.index() == rank:
        signal.raise_signal(number)


def signal_all_at(step, number):
    """To the loader's workers as well. This is for `launch` only."""
    return partial(during, step, partial(_signal_group, number))


def _signal_group(number):
    """From outside, since workers do obey a signal from their parent."""
    subprocess.run(["bash", "-c", f"kill -{number:d} -- -{os.getpgid(0)}"], start_new_session=True, check=True)


def spoil(cases, patch):
    """Give `cases` an infinite target, whose loss has a finite gradient."""
    draw = data.draw_batch

    def spoiled(setup, case, rng):
        batch = draw(setup, case, rng)
        if case.facts.name in cases:
            batch.targets[0, 0, 0, 0] = torch.inf
        return batch

    patch.setattr(data, "draw_batch", spoiled)


def checkpoint(folder):
    return torch.load(folder / "checkpoints" / "last.ckpt", weights_only=True)


def history(folder):
    return list(read_history(folder / "metrics.csv"))


def steps(folder):
    return [row["step"] for row in history(folder)]


def state(folder):
    """All that a run has computed."""
    saved = checkpoint(folder)
    return {
        "weights": saved["state_dict"],
        "momenta": saved["optimizer_states"][0]["state"],
        "loss scale": saved.get("LossScaling", {}),
        "best model": read_model(folder, KIND)[1],
        "history": history(folder),
    }


def assert_identical(folder, other):
    torch.testing.assert_close(state(folder), state(other), rtol=0, atol=0, equal_nan=True)


def assert_equal_to_rounding(folder, other):
    """The history has six digits."""
    torch.testing.assert_close(state(folder), state(other), rtol=1e-4, atol=1e-5, equal_nan=True)
