import json

import numpy as np
import pytest
import pyvista as pv

import abupt
from abupt import train
from abupt.network import Flow
from abupt.prediction.geometry import read_geometry
from data_pipelines.body import Wall
from data_pipelines.meshes import triangles_of
from tests.synthetic import SHARED, TINY

pytestmark = pytest.mark.slow
WINGS = SHARED / "mini-wing" / "OnShape_luminary_crm_version001"
CARS = SHARED / "mini-suv" / "AeroSUV_full_scale_estate_transient"


def trained(folder, dataset, source):
    paths = [f"dataset.source={source}", f"dataset.store={folder / 'store'}", f"run_dir={folder / 'run'}"]
    train.main([f"dataset={dataset}", *paths, *TINY, "trainer.max_steps=300"])
    return abupt.load(folder / "run")


@pytest.fixture(scope="module")
def wing(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("wing"), "shift_wing_m085", WINGS.parent)


@pytest.fixture(scope="module")
def car(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("car"), "shift_suv_estate", CARS.parent)


def use_true_fields(monkeypatch, path, pressure, shear, level):
    mesh = pv.read(path).triangulate()
    wall = Wall(triangles_of(mesh))

    def fields(self, branch, points):
        face = wall.nearest(points["position"])[0]
        return {"surface_pressure": mesh.cell_data[pressure][face] - level, "wall_shear": mesh.cell_data[shear][face]}

    monkeypatch.setattr(Flow, "fields", fields)


@pytest.mark.parametrize("number", [1, 18, 43])
def test_true_fields_on_a_wing_give_the_solvers_forces(wing, monkeypatch, number):
    case = WINGS / f"sample_{number:06d}"
    parameters, solver = (json.loads((case / name).read_text()) for name in ("params.json", "forces.json"))
    arrays = "Pressure (Pa)", "Wall Shear Stress (N/m²)"
    use_true_fields(monkeypatch, case / "merged_surfaces.vtp", *arrays, parameters["pressure"])
    found = wing.predict(case / "merged_surfaces.stl", alpha=parameters["alpha"]).forces
    expected = [solver[key] for key in ("drag", "lift", "Cd", "Cl")]
    assert [found.drag, found.lift, found.cd, found.cl] == pytest.approx(expected, rel=0.01)


def test_true_fields_on_a_car_give_the_solvers_forces(car, monkeypatch):
    case = CARS / "run_00012"
    use_true_fields(monkeypatch, case / "merged_surfaces.vtp", "pressure_average", "wall_shear_stress_average", 101325)
    found = car.predict(case / "merged_surfaces.vtp").forces
    solver = [np.loadtxt(case / name, delimiter=",", skiprows=51)[:, -1].mean() for name in ("DRAG.csv", "LIFT.csv")]
    assert [found.drag, found.lift] == pytest.approx(solver, rel=0.01)


def test_tyres_below_the_ground_are_dry(car):
    surface = car.predict(CARS / "run_00001" / "merged_surfaces.stl").surface
    below = surface.points[surface.regular_faces, 2].max(axis=1) < -1e-3
    assert below.any()
    assert not surface["wall_shear"][below].any()


@pytest.mark.parametrize("file", ["merged_surfaces.stl", "merged_surfaces_onshape_200k.stl"])
def test_long_thin_faces_agree_with_the_same_wing_finely_divided(wing, file):
    mesh = pv.read(WINGS / "sample_000001" / file)
    coarse, fine = (wing.predict(shape, alpha=2).forces for shape in (mesh, mesh.subdivide(3)))
    assert [coarse.drag, coarse.lift] == pytest.approx([fine.drag, fine.lift], rel=0.005)


def test_the_coarse_wing_is_refused(wing):
    with pytest.raises(abupt.InputError, match=r"sample_000001\.stl.*facet size of at most 0\.\d+ m"):
        wing.predict(SHARED / "coarse-wing" / "sample_000001.stl", alpha=2.5535)


def test_every_public_geometry_has_its_area():
    expected = json.loads((SHARED / "public" / "expected.json").read_text())
    areas = {name: facts["area"] for name, facts in expected.items() if name.startswith("geometry/")}
    assert len(areas) == 9
    read = {name: triangles_of(read_geometry(SHARED / "public" / name)).areas.sum() for name in areas}
    assert read == pytest.approx(areas, rel=1e-5)
