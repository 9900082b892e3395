"""The scripts on a real SLURM. `.ci/install-slurm` installs it."""

import json
import shlex
import shutil
import socket
import tempfile
from ipaddress import ip_address
from pathlib import Path

import pytest

from data_pipelines.store import Store
from tests.launch.slurm import cluster
from tests.processes import wait_until
from tests.synthetic import TINY, write_wing
from tests.training import runs

HELD = Path(__file__).with_name("held.py")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("sbatch"), reason="needs .ci/install-slurm")]


@pytest.fixture(scope="module")
def slurm():
    address = socket.gethostbyname(socket.gethostname())
    if not ip_address(address).is_loopback:
        pytest.skip("SLURM listens at the address of the host's name, and that is not a loopback address here")
    with tempfile.TemporaryDirectory() as root, cluster(Path(root), address) as started:  # a socket's path is short
        yield started


@pytest.fixture(autouse=True)
def without_gpus(submit):
    with submit.with_name("site.sh").open("a") as site:
        site.write("GPU=\n")


def output():
    return "\n".join(file.read_text() for file in sorted(Path().glob("slurm-*.out")))


def hold_until_signalled(submit):
    """Put held.py in the place of `abupt`, for the first attempt at a training."""
    Path("first").mkdir()
    Path("first/abupt").write_text(f'#!/bin/bash\nexec python {shlex.quote(str(HELD))} "${{@:2}}"\n')
    Path("first/abupt").chmod(0o755)
    with submit.with_name("site.sh").open("a") as site:
        site.write(
            "activate() { [[ $SLURM_JOB_NAME$SLURM_RESTART_COUNT != abupt-train ]] || PATH=$PWD/first:$PATH; }\n"
        )


def wait_until_held(slurm, job):
    wait_until(lambda: Path("held").exists() or not slurm.is_queued(job), pause=0.5)
    assert Path("held").exists(), output()


def test_a_conversion_array_feeds_a_training_on_two_nodes_that_is_signalled_and_requeued(slurm, submit, tmp_path):
    for number in range(1, 11):
        write_wing(tmp_path / "my cases", number)
    dataset = ["dataset=shift_wing_m085", "dataset.source=my cases", "dataset.store=store"]
    hold_until_signalled(submit)
    conversion = slurm.call(submit, "--array=1-2", "--hold", "prepare", *dataset)
    job = slurm.call(submit, "--nodes=2", f"--dependency=afterok:{conversion}", "train", *dataset, *TINY, "run_dir=run")
    wait_until(lambda: slurm.call("squeue", "--noheader", f"--jobs={job}", "--format=%r") == "Dependency", pause=0.5)
    slurm.call("scontrol", "release", conversion)
    assert slurm.wait(conversion) == ["COMPLETED"] * 2, output()
    assert len(Store(Path("store")).names()) == 10

    wait_until_held(slurm, job)
    slurm.call("scancel", "--signal=USR1", job)
    assert slurm.wait(job) == ["COMPLETED"], output()
    assert "Restarts=1" in slurm.call("scontrol", "show", "job", job)
    assert "Saved step 2 on SIGUSR1" in output()
    assert "on 2 CPUs in float32, from step 2 of 6" in output()
    assert json.loads(Path("run/evaluation/metrics.json").read_text())["cases"] == 1
    runs.train([*dataset, *TINY, "trainer.accumulate=2", "run_dir=unbroken"])
    runs.assert_equal_to_rounding(Path("run"), Path("unbroken"))


def test_a_cancelled_job_saves_and_stays_cancelled(slurm, submit, wings):
    hold_until_signalled(submit)
    job = slurm.call(submit, "train", *wings, *TINY, "trainer.workers=1", "run_dir=run")
    wait_until_held(slurm, job)
    slurm.call("scancel", job)
    assert slurm.wait(job) == ["CANCELLED"]
    assert runs.checkpoint(Path("run"))["global_step"] == 2, output()


def test_a_sweep_trains_each_line_and_an_evaluation_waits_for_it(slurm, submit, wings):
    Path("sweep.txt").write_text("seed=1 'run_dir=seed one'\nseed=2 run_dir=$HOME\n")
    sweep = slurm.call(submit, "sweep", "sweep.txt", *wings, *TINY)
    options = [f"--dependency=afterok:{sweep}", "--gpus-per-node=2"]
    evaluation = slurm.call(
        submit, *options, "evaluate", "checkpoint=seed one", "split=all", "output=out", "device=cpu"
    )
    assert slurm.wait(sweep) + slurm.wait(evaluation) == ["COMPLETED"] * 3, output()
    assert "\nseed: 1\n" in Path("seed one/config.yaml").read_text()
    assert "\nseed: 2\n" in Path("$HOME/config.yaml").read_text()
    assert json.loads(Path("out/metrics.json").read_text())["cases"] == 5
