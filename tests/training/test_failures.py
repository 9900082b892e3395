"""Numbers that are not finite, and running out of memory or disk."""

import math
import re
import resource
from functools import partial

import pytest
import torch

from abupt.training.module import Training
from data_pipelines.errors import InputError
from tests.training import runs


def test_a_loss_that_is_not_finite_skips_its_step_and_names_its_case(tiny, splits, tmp_path, caplog):
    case = splits["train"][0]
    runs.train([*tiny, f"run_dir={tmp_path}", "trainer.accumulate=2"], partial(runs.spoil, [case]))
    skipped = [row["step"] for row in runs.history(tmp_path) if not math.isfinite(row["gradient_norm"])]
    assert skipped == [row["step"] for row in runs.history(tmp_path) if not math.isfinite(row["loss"])]
    assert 0 < len(skipped) < 6
    assert re.findall("Skipped.*", caplog.text) == [
        f"Skipped step {step:.0f}: the loss was not finite on {case}." for step in skipped
    ]
    assert math.isfinite(runs.history(tmp_path)[-1]["validation_loss"])


def test_a_gradient_that_stays_not_finite_stops_the_run(tiny, tmp_path):
    def spoil_gradient(patch):
        patch.setattr(Training, "on_after_backward", lambda self: self.model.head.weight.grad.fill_(torch.nan))

    with pytest.raises(InputError, match=r"skipping 50 steps in a row.*gradient was not finite on .*sample_"):
        runs.train([*tiny, f"run_dir={tmp_path}", "trainer.max_steps=100"], spoil_gradient)
    assert not (tmp_path / "checkpoints").exists()


def test_running_out_of_gpu_memory_gives_advice(tiny, tmp_path):
    def exhaust():
        raise torch.OutOfMemoryError(
            "CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 79.11 GiB of which "
            "1.02 GiB is free. Including non-PyTorch memory, this process has 78.08 GiB memory in use."
        )

    with pytest.raises(InputError, match=r"allocate 2.00 GiB.* is free.\n.*last.ckpt is whole.*trainer.batch_size"):
        runs.train([*tiny, f"run_dir={tmp_path}"], partial(runs.during, 5, exhaust))
    assert runs.checkpoint(tmp_path)["global_step"] == 3


def limit_files(folder, share):
    """To a share of a checkpoint's size. The model file is about a third of one."""
    size = int(share * (folder / "checkpoints" / "last.ckpt").stat().st_size)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize(
    ("share", "ranks"),
    [(0.1, 1), pytest.param(0.7, 2, marks=pytest.mark.slow)],
    ids=["for the model", "for the checkpoint"],
)
def test_running_out_of_disk_gives_advice_and_loses_no_checkpoint(tiny, tmp_path, share, ranks):
    folder = tmp_path / "run"
    limit = partial(runs.during, 5, partial(limit_files, folder, share))
    codes, output = runs.launch(folder, tiny, limit, evaluate=True, ranks=ranks)
    assert codes == [1] * ranks
    assert re.search(r"error: There is no room to write .*\n.*last.ckpt is whole. Free some space", output)
    assert "Traceback" not in output
    assert runs.checkpoint(folder)["global_step"] == 3
    assert runs.launch(folder, tiny, ranks=ranks)[0] == [0] * ranks
    assert runs.steps(folder) == [1, 2, 3, 4, 5, 6]
