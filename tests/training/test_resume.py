"""However a run is stopped, the same command ends where an unbroken run does."""

import itertools
import os
import random
import signal
import threading
from functools import partial
from pathlib import Path

import pytest

from abupt.training import run
from abupt.training.module import Training
from tests.training import runs


@pytest.mark.parametrize(
    ("number", "step", "settings"),
    [
        (signal.SIGUSR1, 2, ["trainer.precision=fp16"]),
        (signal.SIGTERM, 3, ["trainer.accumulate=3"]),
        (signal.SIGINT, 5, ["trainer.batch_size=2", "anchors=mesh"]),
        (signal.SIGUSR1, 6, []),
    ],
)
def test_a_signal_saves_at_the_end_of_its_step(tiny, tmp_path, number, step, settings):
    unbroken, broken = ([*tiny, *settings, f"run_dir={tmp_path / name}"] for name in ("unbroken", "broken"))
    handler = signal.getsignal(number)
    runs.train(unbroken)
    with pytest.raises(SystemExit) as stop:
        runs.train(broken, runs.signal_at(step, number))
    assert stop.value.code == 128 + number
    assert runs.checkpoint(tmp_path / "broken")["global_step"] == step
    assert signal.getsignal(number) == handler
    runs.train(broken)
    runs.assert_identical(tmp_path / "broken", tmp_path / "unbroken")
    assert bool(runs.state(tmp_path / "broken")["loss scale"]) == ("trainer.precision=fp16" in settings)


def test_sigterm_to_the_workers_too_still_saves(tiny, tmp_path):
    settings = [*tiny, "trainer.workers=2", "trainer.validations=3"]  # the validation after it needs workers as well
    codes, output = runs.launch(tmp_path / "run", settings, runs.signal_all_at(4, signal.SIGTERM))
    assert codes == [128 + signal.SIGTERM], output
    assert "killed by signal" not in output
    assert runs.checkpoint(tmp_path / "run")["global_step"] == 4


def test_the_timer_saves_between_validations(tiny, tmp_path):
    codes, _ = runs.launch(tmp_path / "run", [*tiny, "trainer.save_minutes=1e-9"], runs.signal_at(6, signal.SIGKILL))
    assert codes == [-signal.SIGKILL]
    assert runs.checkpoint(tmp_path / "run")["global_step"] == 5


def test_the_best_model_survives_a_resume(tiny, tmp_path, monkeypatch):
    overrides, losses = [*tiny, f"run_dir={tmp_path}", "trainer.validations=3"], iter([2.0, 1.0, 1.5])
    monkeypatch.setattr(run, "validate", lambda *_: next(losses))
    with pytest.raises(SystemExit):
        runs.train(overrides, runs.signal_at(4, signal.SIGUSR1))
    best, average = (tmp_path / "model.safetensors").read_bytes(), runs.checkpoint(tmp_path)["state_dict"]
    runs.train(overrides)
    assert (tmp_path / "model.safetensors").read_bytes() == best
    for name, weights in runs.state(tmp_path)["best model"].items():
        assert (weights == average[f"average.{name}"].numpy()).all()


def kill_after(seconds, number, _patch=None):
    timer = threading.Timer(seconds, os.kill, [os.getpid(), number])
    timer.daemon = True
    timer.start()


def kill_in_batch(count, seconds, number, patch):
    batches = itertools.count(1)
    patch.setattr(Training, "on_before_backward", lambda *_: next(batches) == count and kill_after(seconds, number))


def kill_in_write(count, share, patch):
    """Die with only a share of a checkpoint, or of the model file, written."""
    writes, write = itertools.count(1), Path.write_bytes

    def cut(path, content):
        if next(writes) < count:
            return write(path, content)
        write(path, content[: int(share * len(content))])
        return signal.raise_signal(signal.SIGKILL)

    patch.setattr(Path, "write_bytes", cut)


@pytest.mark.slow
def test_twenty_kills_change_nothing(tiny, tmp_path):
    settings = [*tiny, "trainer.max_steps=400", "trainer.validations=50", "trainer.save_minutes=0.001"]
    rng = random.Random(0)
    numbers = [signal.SIGKILL] * 6 + [signal.SIGTERM, signal.SIGUSR1, signal.SIGINT, signal.SIGTERM]
    kills = [partial(kill_in_batch, rng.randint(1, 12), rng.uniform(0, 0.03), number) for number in numbers]
    kills += [partial(kill_in_write, rng.randint(1, 4), rng.random()) for _ in range(7)]
    kills += [partial(kill_after, rng.uniform(0, 0.3), signal.SIGKILL) for _ in range(3)]
    rng.shuffle(kills)

    broken = tmp_path / "broken"
    codes = [runs.launch(broken, settings, kill)[0][0] for kill in kills]
    assert sorted(codes) == [-9] * 16 + sorted(128 + number for number in numbers[6:])
    assert 0 < runs.checkpoint(broken)["global_step"] < 400
    for folder in (broken, tmp_path / "unbroken"):
        assert runs.launch(folder, settings)[0] == [0]
    runs.assert_identical(broken, tmp_path / "unbroken")
    assert runs.steps(broken) == list(range(1, 401))
    assert not list(broken.rglob(".draft-*"))
