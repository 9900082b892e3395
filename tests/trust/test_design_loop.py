"""From training to intervals, ensembles and fine-tuning, on made-up wings."""

import csv
import json

import numpy as np
import pytest
import pyvista as pv
import torch

import abupt
from abupt import predict, train
from abupt.loading import read_weights
from abupt.surrogate import UNCALIBRATED
from tests.synthetic import TINY, ellipsoid, write_wing

SHORT = ["trainer.max_steps=6", "trainer.device=cpu", "report=false"]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """A tiny model with four validation cases."""
    root = tmp_path_factory.mktemp("many")
    for number in range(1, 37):
        write_wing(root / "source", number)
    data = ["dataset=shift_wing_m085", f"dataset.source={root / 'source'}", f"dataset.store={root / 'store'}"]
    train.main([*data, *TINY, "report=true", f"run_dir={root / 'run'}"])
    return root


def test_without_enough_validation_cases_there_is_a_reason_and_no_interval(run):
    result = abupt.load(run).predict(ellipsoid(1), alpha=2)
    assert result.forces.drag_low is result.forces.lift_high is None
    assert UNCALIBRATED in result.warnings


@pytest.mark.slow
def test_rows_carry_intervals_likeness_and_a_rank(many, tmp_path):
    ellipsoid(50).save(tmp_path / "usual.stl")
    pv.Box(ellipsoid(50).bounds).save(tmp_path / "box.stl")
    predict.main([f"checkpoint={many / 'run'}", f"geometry={tmp_path}", "conditions.alpha=2", f"output={tmp_path}/out"])
    box, usual = csv.DictReader((tmp_path / "out" / "forces.csv").read_text().splitlines())
    assert [(row["like_training"], row["simulate_next"]) for row in (box, usual)] == [("False", "1"), ("True", "2")]
    assert float(usual["drag_low"]) < float(usual["drag"]) < float(usual["drag_high"])
    assert (many / "run" / "evaluation" / "figures" / "calibration.png").exists()

    surrogate = abupt.load(many / "run")
    for name in surrogate.setup.splits["validation"]:  # four errors lie within twice their root mean square
        folder = many / "source" / name
        alpha, true = (
            json.loads((folder / "params.json").read_text())["alpha"],
            json.loads((folder / "forces.json").read_text()),
        )
        found = surrogate.predict(folder / "merged_surfaces_onshape_200k.stl", alpha=alpha).forces
        assert found.drag_low < true["drag"] < found.drag_high
        assert found.lift_low < true["lift"] < found.lift_high


@pytest.mark.parametrize("rank", ["null", 2])
def test_fine_tuning_starts_from_the_model_and_leaves_an_ordinary_one(run, wings, tmp_path, rank):
    train.main([*wings, *SHORT, f"init={run}", f"optimizer.rank={rank}", "trainer.cases=2", f"run_dir={tmp_path}"])
    (earlier, before), (setup, after) = read_weights(run), read_weights(tmp_path)
    assert (setup.model, setup.scaling) == (earlier.model, earlier.scaling)
    torch.testing.assert_close(after, before, atol=0.01, rtol=0)
    change = after["blocks.1.matrices.3.weight"][0] - before["blocks.1.matrices.3.weight"][0]
    assert torch.linalg.matrix_rank(change, rtol=0.01) in (range(12, 25) if rank == "null" else range(1, 5))

    results = [abupt.load(models).predict(ellipsoid(1), alpha=2) for models in (run, tmp_path, [run, tmp_path])]
    one, other, both = (result.surface["surface_pressure"] for result in results)
    assert both == pytest.approx((one + other) / 2, abs=1e-3)
    assert results[2].surface["surface_pressure_spread"] == pytest.approx(np.abs(one - other) / 2, abs=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("model.dim=32", "model settings"),
        ("dataset.conditions=[alpha,mach]", "conditions"),
        ("dataset.volume=null", "fields"),
    ],
)
def test_a_model_that_does_not_fit_the_data_is_refused(run, wings, tmp_path, change, message):
    with pytest.raises(SystemExit, match=f"init model's {message} are"):
        train.main(
            [*wings, *SHORT, f"init={run}", change, f"dataset.store={tmp_path}/store", f"run_dir={tmp_path}/run"]
        )
