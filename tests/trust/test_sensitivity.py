import csv

import numpy as np
import pytest
import pyvista as pv

import abupt
from abupt import predict
from abupt.prediction import gradient
from tests.synthetic import ellipsoid

# These carry the rays that place the anchors along, so that a finite difference meets no other anchors.
DEFORMATIONS = {"growth": lambda points: points, "shift": lambda points: 0 * points + [0.5, 0.2, -0.3]}


@pytest.fixture(scope="module")
def surrogate(run):
    with pytest.MonkeyPatch.context() as patch:  # only the anchors that a prediction uses
        patch.setattr(gradient, "DRAWS", 1)
        patch.setattr(gradient, "SHARES", 1)
        yield abupt.load(run)


@pytest.fixture(scope="module")
def result(surrogate):
    return surrogate.predict(ellipsoid(1, resolution=24), alpha=2)


@pytest.fixture(scope="module")
def drag(result):
    return result.sensitivity("drag")


@pytest.mark.parametrize("name", DEFORMATIONS)
def test_the_gradient_agrees_with_finite_differences(surrogate, result, drag, name):
    mesh = result.design.mesh
    motion = DEFORMATIONS[name](mesh.points)
    area = np.bincount(mesh.regular_faces.ravel(), np.repeat(mesh.compute_cell_sizes()["Area"], 3)) / 3
    larger, smaller = (
        surrogate.predict(pv.PolyData(mesh.points + step * motion, mesh.faces), alpha=2) for step in (0.005, -0.005)
    )
    expected = (larger.forces.drag - smaller.forces.drag) / 0.01
    assert area @ np.vecdot(drag.gradient, motion) == pytest.approx(expected, rel=0.01)


def test_the_normal_part_points_outwards(result, drag):
    along = np.vecdot(drag.gradient, result.design.mesh.point_normals)
    assert np.corrcoef(along, drag.normal)[0, 1] > 0.99


def test_the_ratio_follows_from_drag_and_lift(result, drag):
    lift, ratio, forces = result.sensitivity("lift"), result.sensitivity("lift_to_drag"), result.forces
    expected = lift.normal / forces.drag - forces.lift * drag.normal / forces.drag**2
    assert ratio.normal == pytest.approx(expected, abs=1e-3 * np.abs(expected).max())


def test_the_command_writes_maps_and_slopes(run, tmp_path):
    ellipsoid(1).save(tmp_path / "a.stl")
    settings = [f"checkpoint={run}", f"geometry={tmp_path}/a.stl", "conditions.alpha=[1.9,2.1]", f"output={tmp_path}"]
    predict.main([*settings, "sensitivity=lift", "smoothing=0.1"])
    low, high = csv.DictReader((tmp_path / "forces.csv").read_text().splitlines())
    assert float(low["d_lift_d_alpha"]) == pytest.approx((float(high["lift"]) - float(low["lift"])) / 0.2, rel=0.05)
    assert pv.read(tmp_path / "a_alpha2.1_surface.vtp").point_data.keys() == ["lift_sensitivity", "lift_gradient"]
