import json
import os
import shutil

import pytest
import torch
from safetensors.numpy import save_file

import abupt
from tests import hub_mock
from tests.synthetic import ellipsoid


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_model_comes_from_the_hub(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "repository").mkdir()
    shutil.copy(run / "model.safetensors", tmp_path / "repository")
    expected = abupt.load(run).predict(ellipsoid(2), alpha=2).forces
    with hub_mock.serve(tmp_path / "home") as hub:
        hub.publish("lab/wing", tmp_path / "repository", kind="model")
        for name in ("lab/wing", "hf://lab/wing"):
            assert abupt.load(name).predict(ellipsoid(2), alpha=2).forces == expected
        with pytest.raises(abupt.InputError, match="lab/absent"):
            abupt.load("lab/absent")
        with pytest.raises(abupt.InputError, match="runs/absent does not exist"):
            abupt.load("runs/absent")


def test_a_checkpoint_cannot_run_code(tmp_path):
    torch.save({"setup": Trap(str(tmp_path / "sprung"))}, tmp_path / "last.ckpt")
    with pytest.raises(abupt.InputError, match="not a checkpoint"):
        abupt.load(tmp_path / "last.ckpt")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("file", ["model.safetensors", "checkpoints/last.ckpt"])
def test_a_file_cut_short_is_named(run, tmp_path, file):
    cut = tmp_path / (run / file).name
    cut.write_bytes((run / file).read_bytes()[:-1000])
    with pytest.raises(abupt.InputError, match=f"{cut.name} is damaged"):
        abupt.load(cut)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    save_file({}, tmp_path / "model.safetensors", {"abupt": json.dumps({"format": 99})})
    with pytest.raises(abupt.InputError, match="Upgrade abupt"):
        abupt.load(tmp_path)
