"""What all commands share."""

import subprocess
import sys

import pytest

from abupt import train
from abupt.__main__ import COMMANDS
from abupt.cli import CONF, configure
from abupt.config import TrainConfig

HEAVY = {"torch", "lightning", "pyvista", "scipy", "matplotlib", "sklearn", "numba", "huggingface_hub"}
CHOICES = [
    f"{group}={file.stem}"
    for group in ("dataset", "model", "experiment")
    for file in sorted((CONF / group).glob("[!_]*.yaml"))
    if file.stem != "folder"
]


def settings(*overrides):
    return configure("train", TrainConfig, overrides)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_waits_for_no_heavy_import(name):
    run = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "abupt", name, "--help"], capture_output=True, text=True
    )
    assert run.returncode == 0
    assert f"abupt {name}" in run.stdout
    assert not HEAVY & {line.split("|")[-1].strip() for line in run.stderr.splitlines()}


@pytest.mark.parametrize("choice", CHOICES)
def test_every_shipped_choice_composes_and_changes_something(choice):
    base = ["dataset=shift_suv_estate", "dataset.source=cases"]
    is_default = choice in ("dataset=shift_suv_estate", "model=abupt")
    assert (settings(*base, choice) == settings(*base)) == is_default


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("trainer.max_step=5", "no setting trainer.max_step. Did you mean max_steps"),
        ("+dataset.sorce=x", "Did you mean source"),
        ("seed=abc", "seed is wrong"),
        ("model=unet", "no model=unet. Choose from: abupt"),
        ("anchors=stl", "Choose from: cad, mesh"),
        ("model.heads=5", "even width"),
        ("points.anchors=0", "above zero"),
        ("seed=1,2", "several values"),
        ("wing.stl", "name=value"),
    ],
)
def test_a_wrong_setting_gets_one_message(override, message):
    with pytest.raises(SystemExit, match=message):
        train.main([override, "--check"])


@pytest.mark.parametrize("path", ["my cases (new)/Flügel", "a=b/c", "data/[1]x"])
def test_a_path_needs_no_quotes(path):
    assert settings(f"dataset.source={path}").dataset.source == path


def test_the_demo_alone_brings_a_small_recipe():
    assert settings() == settings("dataset=demo", "experiment=demo")
    assert settings("dataset=shift_suv").model.dim == 192


@pytest.mark.parametrize(("name", "anchors", "precision"), [("suv", 16384, "fp16"), ("wing", 8192, "fp32")])
def test_the_reports_settings(name, anchors, precision):
    config = settings(f"experiment=report_{name}")
    model, points, optimizer, trainer = config.model, config.points, config.optimizer, config.trainer
    assert config.dataset.name.startswith(f"shift_{name}")
    assert (model.dim, model.heads, len(model.blocks), model.wall_inputs) == (192, 3, 12, False)
    assert (config.anchors, points.anchors, points.box, points.extent) == ("mesh", anchors, "domain", 1000)
    assert (optimizer.lr, optimizer.muon_lr, optimizer.warmup, optimizer.ema_rate) == (5e-5, None, 0.05, 1e-4)
    assert (trainer.max_steps, trainer.batch_size, trainer.precision) == (400_000, 1, precision)
