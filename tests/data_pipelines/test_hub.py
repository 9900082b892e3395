import logging
import os
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial

import pytest
from huggingface_hub import constants

from data_pipelines.errors import InputError
from data_pipelines.files import read_json
from data_pipelines.hub import fetch_model_file
from tests import hub_mock
from tests.synthetic import SHARED, write_wing

REPO = "luminary-shift/WING"
VOLUME = "merged_volumes.vtu"


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    root = tmp_path_factory.mktemp("upstream")
    for number, mach in enumerate([0.85, 0.5, 0.85, 0.85, 0.85], 1):
        (write_wing(root, number, mach) / "merged_surfaces.stl").write_text("never needed")
    return root


@pytest.fixture
def hub(tmp_path, upstream):
    with hub_mock.serve(tmp_path / "home") as server:
        server.publish(REPO, upstream)
        server.gated = True
        yield server


@pytest.fixture
def fetch(hub, convert):
    return partial(convert, f"dataset.source={REPO}")


def numbers(names):
    return sorted(int(name.split("/")[1][-3:]) for name in names)


def volumes(hub):
    return numbers(path for path in hub.downloads if path.endswith(VOLUME))


def raw_files(root):
    return [file for suffix in ("vtu", "vtp", "stl", "incomplete") for file in root.rglob(f"*.{suffix}")]


def start(tmp_path, *overrides):
    command = ["-m", "abupt.prepare", "dataset=shift_wing_m085", f"dataset.store={tmp_path / 'store'}", *overrides]
    return subprocess.Popen([sys.executable, *command], stdout=subprocess.PIPE, text=True, start_new_session=True)


def test_cases_are_streamed_and_only_what_is_needed_is_fetched(tmp_path, hub, fetch, caplog):
    on_disk = []
    hub.on_download = lambda path, content: on_disk.append(len(list(tmp_path.rglob("*.vt[pu]")))) or content
    with caplog.at_level(logging.INFO, "data_pipelines"):
        _, names = fetch()
    assert numbers(names) == volumes(hub) == [1, 3, 4, 5]
    assert [path.rpartition("/")[2] for path in hub.downloads if "000002" in path] == ["params.json"]
    assert not any(path.endswith("merged_surfaces.stl") for path in hub.downloads)
    assert max(on_disk) == 1  # the surface of the case whose volume is on its way
    assert not raw_files(tmp_path)
    assert "for 4 cases. They need about" in caplog.text


def test_a_full_store_asks_the_hub_nothing(hub, fetch):
    first = fetch()
    hub.requests.clear()
    assert fetch() == first
    assert not hub.requests


def test_a_quick_start_is_kept_when_more_cases_follow(hub, fetch):
    store, names = fetch("dataset.max_cases=3")
    early = read_json(store.path / "splits.json")
    assert numbers(names) == [1, 3, 4]
    fetch()
    assert volumes(hub) == [1, 3, 4, 5]
    assert read_json(store.path / "splits.json").items() > early.items()


def test_the_revision_is_pinned_until_another_is_asked_for(tmp_path, hub, upstream, fetch):
    fetch("dataset.max_cases=1")
    write_wing(shutil.copytree(upstream, tmp_path / "later"), 6)
    commit = hub.publish(REPO, tmp_path / "later")
    assert numbers(fetch()[1]) == [1, 3, 4, 5]
    assert numbers(fetch(f"dataset.revision={commit}")[1]) == volumes(hub) == [1, 3, 4, 5, 6]


def test_a_small_disk_stops_the_download_before_it_starts(hub, fetch, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(InputError, match=r"disk is too small.*1.0 MB is free.*max_cases"):
        fetch()
    assert not volumes(hub)


@pytest.mark.parametrize(
    ("token", "advice"), [("", "none is set"), ("hf_expired", "has expired"), (hub_mock.UNAPPROVED, "approval.*scope")]
)
def test_each_refusal_has_its_advice_and_is_not_retried(hub, fetch, monkeypatch, token, advice):
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(InputError, match=advice) as error:
        fetch()
    assert "hf_" not in str(error.value)
    assert sum("auth-check" in request for request in hub.requests) == 1


@pytest.mark.parametrize(
    ("setting", "advice"), [("source=nobody/nothing", "no local path"), ("revision=v9", "no such revision")]
)
def test_a_wrong_name_is_told_apart(fetch, setting, advice):
    with pytest.raises(InputError, match=advice):
        fetch(f"dataset.{setting}")


def test_offline_mode_is_named(fetch, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        fetch()


@pytest.mark.parametrize("fault", [lambda content: 503, lambda content: content[::-1]])
def test_a_passing_fault_is_retried(hub, fetch, fault):
    hub.on_download = lambda path, content: fault(content) if hub.downloads.count(path) == 1 else content
    assert numbers(fetch("dataset.max_cases=1")[1]) == [1]
    assert volumes(hub) == [1, 1]


def test_an_outage_blames_no_case_and_the_next_run_goes_on(hub, fetch):
    hub.on_download = lambda path, content: 503 if path.endswith(f"4/{VOLUME}") else content
    with pytest.raises(InputError, match=r"does not answer \(status 503\)"):
        fetch()
    hub.on_download = lambda path, content: content
    hub.downloads.clear()
    assert numbers(fetch()[1]) == [1, 3, 4, 5]
    assert volumes(hub) == [4, 5]


def test_a_corrupt_case_is_set_aside_with_its_reason(hub, fetch, caplog):
    hub.on_download = lambda path, content: content[::-1] if path.endswith(f"3/{VOLUME}") else content
    store, names = fetch()
    assert numbers(names) == [1, 4, 5]
    assert numbers(store.faults()) == [3]
    hub.downloads.clear()
    caplog.clear()
    fetch()
    assert not hub.downloads
    assert "did not match its hash" in caplog.text


def test_a_model_file_is_fetched_with_the_same_advice(tmp_path, hub, monkeypatch):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "model.safetensors").write_bytes(b"weights")
    hub.publish("someone/wing", tmp_path / "model", kind="model")
    monkeypatch.setenv("HF_TOKEN", hub_mock.UNAPPROVED)
    with pytest.raises(InputError, match="approval"):
        fetch_model_file("someone/wing", "model.safetensors")
    monkeypatch.setenv("HF_TOKEN", hub_mock.TOKEN)
    assert fetch_model_file("someone/wing", "model.safetensors").read_bytes() == b"weights"
    with pytest.raises(InputError, match=r"other\.safetensors does not exist"):
        fetch_model_file("someone/wing", "other.safetensors")


def test_a_killed_run_is_resumed(tmp_path, hub, fetch):
    def kill(path, content):
        if path.endswith(f"3/{VOLUME}"):
            hub.on_download = lambda path, content: content
            os.killpg(process.pid, signal.SIGKILL)
        return content

    hub.on_download = kill
    with start(tmp_path) as process:
        assert process.wait() == -signal.SIGKILL
    assert raw_files(tmp_path)
    assert numbers(fetch()[1]) == [1, 3, 4, 5]
    assert volumes(hub) == [1, 3, 3, 4, 5]
    assert not raw_files(tmp_path)


@pytest.mark.parametrize(
    ("processes", "workers"), [(2, 1), pytest.param(1, 2, marks=pytest.mark.slow)], ids=["array", "workers"]
)
def test_several_processes_share_the_cases_out(tmp_path, hub, fetch, processes, workers):
    together = threading.Barrier(2, timeout=60)  # passed only if two cases are on their way at once

    def meet(path, content):
        if path.endswith((f"1/{VOLUME}", f"3/{VOLUME}")):
            together.wait()
        return content

    hub.on_download = meet
    started = [start(tmp_path, f"dataset.workers={workers}") for _ in range(processes)]
    assert all("2 train, 1 validation, 1 test" in process.communicate()[0] for process in started)
    assert volumes(hub) == [1, 3, 4, 5]
    hub.on_download = lambda path, content: content
    alone, _ = fetch(f"dataset.store={tmp_path / 'alone'}")
    assert read_json(alone.path / "splits.json") == read_json(tmp_path / "store" / "splits.json")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dataset", "repo", "folder", "families"),
    [("shift_wing_m05", REPO, "mini-wing", 1), ("shift_suv", "luminary-shift/SUV", "mini-suv", 2)],
)
def test_the_miniatures_come_through_the_client(hub, convert, dataset, repo, folder, families):
    hub.publish(repo, SHARED / folder)
    store, names = convert(f"dataset.source={repo}", "dataset.max_cases=4", dataset=dataset)
    cases = [store.facts(name) for name in names]
    assert (len(cases), len({case.family for case in cases})) == (4, families)
    assert all(case.forces == pytest.approx(case.solver_forces, rel=0.01) for case in cases)
