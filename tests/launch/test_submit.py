"""What `submit` hands to sbatch, which here only records its arguments."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from abupt import scripts


@pytest.fixture
def call(submit, tmp_path):
    """Return the outcome of `submit`, and the arguments of sbatch if it was reached."""
    (tmp_path / "sbatch").write_text("#!/bin/bash\nprintf '%s\\0' \"$@\" > queued\necho '17;cluster'\n")
    (tmp_path / "sbatch").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])

    def call(*arguments):
        result = subprocess.run([submit, *arguments], env=os.environ | {"PATH": path}, capture_output=True, text=True)
        return result, Path("queued").read_text().split("\0")[:-1] if Path("queued").exists() else None

    return call


def test_the_site_the_options_and_the_settings_reach_sbatch_as_written(call, submit):
    with submit.with_name("site.sh").open("a") as site:
        site.write("ALL_JOBS=(--account=aero)\nGPU_JOBS=(--partition=gpu)\nCPU_JOBS=(--partition=cpu)\nGPU=gpu:h100\n")
    setting = "run_dir=my runs/$(touch expanded)"
    result, queued = call("--nodes=2", "--gpus-per-node=4", "--time=60", "train", setting)
    assert result.stdout == "17\n"
    assert queued[2:] == [
        *("--account=aero", "--partition=gpu", "--nodes=2", "--ntasks-per-node=4", "--gres=gpu:h100:4", "--time=60"),
        *(str(submit.with_name("train.sbatch")), setting),
    ]
    assert not Path("expanded").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "trainer.max_step=5"], "Did you mean max_steps?"),
        (["evaluate"], "checkpoint is needed"),
        (["fit"], "'fit' is not a job"),
        (["-N2", "train"], "long form"),
        (["--gres=gpu:4", "train"], "Use --gpus-per-node"),
        (["--nodes=2-4", "train"], "a whole number"),
        (["sweep", "absent.txt"], "holds no run"),
    ],
)
def test_a_mistake_queues_nothing(call, arguments, message):
    result, queued = call(*arguments)
    assert result.returncode == 1
    assert message in result.stderr
    assert queued is None


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("seed=1\nseed=2\n", "'seed=1' and 'seed=2' have the same run_dir"),
        ("sed=1\n", "Correct this line of the sweep: sed=1"),
        ("run_dir='a\n", "Correct this line of the sweep: run_dir='a"),
    ],
)
def test_a_mistake_in_a_sweep_queues_nothing(call, lines, message):
    Path("sweep.txt").write_text(lines)
    result, queued = call("sweep", "sweep.txt")
    assert message in result.stderr
    assert queued is None


def test_a_sweep_has_a_task_for_each_line(call):
    Path("sweep.txt").write_text("# seeds\nseed=1\r\n\nseed=2")
    _, queued = call("sweep", "sweep.txt", "run_dir=runs/${seed}")
    assert "--array=1-2" in queued
    assert queued[-2:] == ["seed=1\nseed=2", "run_dir=runs/${seed}"]


def test_edited_scripts_are_not_overwritten(submit):
    submit.with_name("site.sh").write_text("GPU=mine")
    with pytest.raises(SystemExit, match="Name a new folder"):
        scripts.main([])
    assert submit.with_name("site.sh").read_text() == "GPU=mine"
