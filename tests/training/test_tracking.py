"""`logger=wandb`, with the real client and a server on the loopback address."""

import os
import pty
import signal
import subprocess
import sys
import threading
from functools import partial

import psutil
import pytest

from abupt.training import tracking
from tests.processes import free_ports
from tests.training import runs
from tests.training.wandb_server import Server


@pytest.fixture
def server():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def environment(server, tmp_path):
    return {
        "HOME": str(tmp_path),
        "WANDB_BASE_URL": server.url,
        "WANDB_API_KEY": "0" * 40,
        "WANDB_ERROR_REPORTING": "false",
    }


def assert_mirrors(server, folder):
    *curve, test = server.history
    assert len(server.names) == 1
    assert [point["_step"] for point in curve] == [1, 2, 3, 4, 5, 6]
    assert [point["loss"] for point in curve] == pytest.approx([row["loss"] for row in runs.history(folder)], rel=1e-5)
    assert ["validation_loss" in point for point in curve] == [False, False, True] * 2
    assert server.config["model"]["value"]["dim"] == 24
    assert test["test"]["fields"]["velocity"]["mae"] > 0


def test_online_sessions_make_one_history(tiny, tmp_path, server, environment):
    launch = partial(runs.launch, tmp_path / "run", [*tiny, "logger=wandb"], evaluate=True, environment=environment)
    assert launch(runs.signal_at(4, signal.SIGUSR1))[0] == [128 + signal.SIGUSR1]
    assert len(server.history) == 4
    codes, output = launch()
    assert codes == [0]
    assert "Tried to log" not in output  # a step that the server has
    assert_mirrors(server, tmp_path / "run")


@pytest.mark.slow
def test_offline_sessions_contact_nobody_and_sync_as_one_history(tiny, tmp_path, server, environment):
    settings = [*tiny, "logger=wandb", "wandb.mode=offline", "report=true"]
    launch = partial(runs.launch, tmp_path / "run", settings, evaluate=True, environment=environment)
    assert launch(runs.signal_at(5, signal.SIGKILL))[0] == [-signal.SIGKILL]
    assert launch()[0] == [0]
    assert server.requests == 0
    (session,) = (tmp_path / "run" / "wandb").glob("offline-run-*")
    sync = [sys.executable, "-m", "wandb", "sync", session]
    subprocess.run(sync, cwd=tmp_path, env=os.environ | environment, check=True)
    assert_mirrors(server, tmp_path / "run")
    figures = list((tmp_path / "run" / "evaluation").rglob("*.png"))
    assert len([name for name in server.files if name.endswith(".png")]) == len(figures) > 0


def on_a_terminal(_patch):
    _, terminal = pty.openpty()
    for stream in (0, 2):
        os.dup2(terminal, stream)
    sys.stdin = os.fdopen(0)


def test_without_a_key_it_goes_offline_and_does_not_prompt(tiny, tmp_path, server, environment):
    environment["WANDB_API_KEY"] = ""
    assert runs.launch(tmp_path / "run", [*tiny, "logger=wandb"], on_a_terminal, environment=environment)[0] == [0]
    assert list((tmp_path / "run" / "wandb").glob("offline-run-*"))
    assert server.requests == 0


def impatient(patch):
    patch.setattr(tracking, "PATIENCE", 5)


@pytest.mark.slow
def test_without_a_server_it_goes_offline(tiny, tmp_path, environment):
    environment["WANDB_BASE_URL"] = f"http://127.0.0.1:{free_ports(1)[0]}"
    codes, output = runs.launch(tmp_path / "run", [*tiny, "logger=wandb"], impatient, environment=environment)
    assert codes == [0]
    assert "wandb logs offline, as it could not go online" in output
    assert "wandb failed" not in output
    assert list((tmp_path / "run" / "wandb").glob("offline-run-*"))


def terminate_all():
    """As SLURM does on pre-emption. wandb's helper is a child in a process group of its own."""
    for process in [*psutil.Process().children(), psutil.Process()]:
        process.terminate()


@pytest.mark.slow
def test_sigterm_to_its_helper_too_loses_nothing(tiny, tmp_path, server, environment):
    launch = partial(runs.launch, tmp_path / "run", [*tiny, "logger=wandb"], evaluate=True, environment=environment)
    codes, output = launch(partial(runs.during, 4, terminate_all))
    assert codes == [128 + signal.SIGTERM], output
    assert "Traceback" not in output
    assert runs.checkpoint(tmp_path / "run")["global_step"] == 4
    assert launch()[0] == [0]
    assert_mirrors(server, tmp_path / "run")


def forbid_wandb(patch):
    patch.setitem(sys.modules, "wandb", None)


def test_by_default_wandb_is_not_even_imported(tiny, tmp_path):
    codes, output = runs.launch(tmp_path / "run", tiny, forbid_wandb)
    assert codes == [0]
    assert "wandb" not in output.replace(str(tmp_path), "")
