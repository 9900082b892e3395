"""Data sets unlike SHIFT train, evaluate and predict."""

import numpy as np
import pytest

import abupt
from abupt import evaluate, train
from data_pipelines.files import read_json
from tests.solver_output import STREAM, flow, recast, save, write_plain
from tests.synthetic import DENSITY, TINY


def trained(tmp_path, *settings):
    """The model, and its metrics on all cases."""
    paths = [
        f"dataset.source={tmp_path / 'cases'}",
        f"dataset.store={tmp_path / 'store'}",
        f"run_dir={tmp_path / 'run'}",
    ]
    train.main(["dataset=folder", *paths, *TINY, *settings])
    evaluate.main([f"checkpoint={tmp_path / 'run'}", "split=all", f"output={tmp_path / 'out'}", "report=false"])
    return abupt.load(tmp_path / "run", "cpu"), read_json(tmp_path / "out" / "metrics.json")


def test_half_models_in_millimetres_with_y_up_and_a_surface_pressure_alone(tmp_path):
    def as_in_the_files(mesh):
        return mesh.rotate_x(-90).scale(1000)

    for number in range(1, 5):
        body = flow(number)[0]
        half = as_in_the_files(recast(body, Pressure=body["p"]).remove_cells(body.cell_centers().points[:, 1] < 0))
        save(half, tmp_path / "cases" / f"run_{number}" / "wall.vtp")
    model, metrics = trained(tmp_path, *STREAM, "dataset.frame.units=mm", "dataset.frame.up=+y")
    assert list(metrics["fields"]) == ["surface_pressure"]
    of_half, of_whole = (model.predict(mesh, allow_coarse=True) for mesh in (half, half + half.reflect((0, 0, 1))))
    assert of_half.forces.drag == pytest.approx(of_whole.forces.drag, rel=1e-3)
    assert of_half.surface.bounds == half.bounds
    assert "wall_shear" not in of_half.surface.cell_data


def test_an_extra_field_and_a_speed_that_differs_by_case(tmp_path):
    speeds = dict(enumerate([20, 25, 30, 35, 40], 1))
    for number, speed in speeds.items():
        write_plain(tmp_path / "cases" / f"run_{number}", number, speed)
    rows = [f"run_{number},{speed},{DENSITY}" for number, speed in speeds.items()]
    (tmp_path / "cases" / "cases.csv").write_text("\n".join(["case,speed,density", *rows]))
    model, metrics = trained(tmp_path, "dataset.surface.fields.heat.array=Heat")
    assert set(metrics["fields"]) == {"surface_pressure", "wall_shear", "heat", "volume_pressure", "velocity"}
    assert list(model.conditions) == ["speed"]
    slow, fast = (model.predict(flow(9)[0], speed=speed, allow_coarse=True) for speed in (20, 40))
    assert np.isfinite(fast.surface.cell_data["heat"]).all()
    far = np.array([[8.0, 0, 0]])
    assert fast.volume(far)["velocity"][0, 0] == pytest.approx(2 * slow.volume(far)["velocity"][0, 0], rel=0.1)
