import csv
import json
import shlex

import pytest

from abupt import study
from abupt.studies.plan import plan, shipped
from tests.synthetic import TINY

OWN = """
title: <Wide> against narrow
variants: {narrow: [], wide: [model.dim=32]}
group_by: mach
columns: [velocity_mae, drag_predicted_error, hours]
published: {shift_wing_m085: {"wide, mach 0.85": [4.23, null, 25]}}
"""


@pytest.fixture
def arguments(wings, tmp_path):
    (tmp_path / "own.yaml").write_text(OWN)
    return [str(tmp_path / "own.yaml"), *wings, *TINY, "seeds=2", f"output={tmp_path / 'out'}"]


def table(folder):
    return list(csv.DictReader((folder / "table.csv").read_text().splitlines()))


@pytest.mark.parametrize("name", shipped())
def test_every_shipped_study_plans_runs_that_differ(name):
    dataset = [] if name in ("families", "mach") else ["dataset=shift_wing_m085"]
    runs = plan(name, [*dataset, "seeds=1"]).runs
    assert all(
        (run.config.optimizer.lr == 5e-5) == (name not in ("recipe", "equal_compute", "shallow")) for run in runs
    )
    assert len({run.config.dataset.store for run in runs}) == 1
    assert len({tuple(run.overrides[:-1]) for run in runs}) == len(runs)


def test_a_study_tabulates_its_runs_and_repeats_none(arguments, tmp_path):
    study.main(arguments)
    runs = sorted((tmp_path / "out" / "wide").glob("seed*/evaluation/metrics.json"))
    low, high = sorted(json.loads(run.read_text())["fields"]["velocity"]["mae"] for run in runs)
    _, wide = table(tmp_path / "out")
    assert wide["variant"] == "wide, mach 0.85"
    found = [float(wide[f"velocity_mae{suffix}"]) for suffix in ("", "_min", "_max", "_published")]
    assert found == pytest.approx([(low + high) / 2, low, high, 4.23])
    assert "&lt;Wide&gt;" in (tmp_path / "out" / "report.html").read_text()

    runs[0].unlink()
    written = runs[1].stat().st_mtime_ns
    study.main(arguments)
    assert runs[0].exists()
    assert runs[1].stat().st_mtime_ns == written


def test_on_slurm_the_runs_go_to_a_sweep(arguments, tmp_path):
    (tmp_path / "submit").write_text('#!/bin/sh\ncp "$2" "$(dirname "$0")/$1.txt"\n')
    (tmp_path / "submit").chmod(0o755)
    study.main([*arguments, f"slurm={tmp_path}"])
    lines = (tmp_path / "sweep.txt").read_text().splitlines()
    assert list(map(shlex.split, lines)) == [run.overrides for run in plan(arguments[0], arguments[1:]).runs]


def test_counts_beyond_the_training_split_are_left_out():
    runs = plan("cases", ["dataset=shift_wing_m085", "seeds=1"]).within(28).runs
    assert [run.variant for run in runs] == ["7 cases", "14 cases", "all cases"]


def test_inference_is_timed_without_training(tmp_path):
    study.main(["inference", *TINY, "seeds=1", "decode=[10,2000]", f"output={tmp_path}"])
    assert [row["variant"] for row in table(tmp_path)] == ["AB-UPT, 10 points", "AB-UPT, 2,000 points"]
