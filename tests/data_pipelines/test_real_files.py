"""Files that solvers and other people wrote."""

import shutil
from functools import partial

import numpy as np
import pytest

from abupt import train
from data_pipelines.errors import InputError
from data_pipelines.files import read_json
from data_pipelines.forces import cell_forces
from data_pipelines.tables import read_table
from tests.synthetic import SHARED

pytestmark = pytest.mark.slow
RESULTS = SHARED / "public" / "results"
UNIT_STREAM = ["dataset.freestream.speed=1", "dataset.freestream.density=1"]


@pytest.fixture
def folder(convert):
    return partial(convert, dataset="folder")


def surface_of(store, name):
    return store.tables(name, ["surface"])["surface"]


@pytest.mark.parametrize(
    ("case", "answers", "drag", "lift"),
    [
        ("openfoam-car", ["freestream.speed=30", "freestream.density=1.225", "surface.patches=[car]"], 484.28, 184.40),
        ("su2-wing", [], 2 * 59_865, 2 * 1_129_747),
    ],
)
def test_untouched_output_gives_the_solvers_forces(folder, case, answers, drag, lift):
    store, [name] = folder(f"dataset.source={SHARED / 'native' / case}", *(f"dataset.{text}" for text in answers))
    facts = store.facts(name)
    assert facts.solver_forces == pytest.approx({"drag": drag, "lift": lift}, rel=1e-4)
    assert facts.forces == pytest.approx(facts.solver_forces, rel=0.002)
    assert set(facts.moments["volume"]) == {"volume_pressure", "velocity"}


@pytest.mark.parametrize(
    ("file", "answers", "area"),
    [
        ("adflow_wing_surf.cgns", ["dataset.frame.up=+y"], 93.0),
        ("machline_half_wing.vtk", [], 8.20675),
    ],
)
def test_half_wings_are_their_walls_alone_and_face_outwards(folder, file, answers, area):
    store, [name] = folder(f"dataset.source={RESULTS / file}", *UNIT_STREAM, *answers)
    surface = surface_of(store, name)
    assert surface["area"].sum() == pytest.approx(2 * area, rel=1e-3)
    volumes = surface["area"] @ (surface["position"] * surface["normal"])  # equal, by the divergence theorem
    assert volumes == pytest.approx(abs(volumes[0]), rel=0.01)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("su2_naca65", "2-D result"),
        ("ensight_cylinder", "2-D result"),
        ("flow.tec", "2-D result"),
        ("fun3d_arrow_tec_boundary.plt", "binary Tecplot"),
        ("pvtu_blood_vessels", "no surface, only a volume"),
        ("multicomb_0.vts", "no surface, only a volume"),
        ("shapenet_car", "3682 values, but the surface has 3586 points"),
    ],
)
def test_the_others_are_refused_with_the_cause(folder, path, cause):
    with pytest.raises(InputError, match=cause):
        folder(f"dataset.source={RESULTS / path}", *UNIT_STREAM)


def test_ahmedml_runs_have_the_right_forces_and_train(tmp_path, folder):
    table = SHARED / "public" / "tables" / "ahmedml" / "geo_parameters_all.csv"
    settings = [f"dataset.source={RESULTS / 'ahmedml'}", f"dataset.table={table}", *UNIT_STREAM]
    store, names = folder(*settings)
    expected = read_json(SHARED / "public" / "expected.json")
    assert len(names) == 5
    for name in names:
        for ours, theirs in zip(cell_forces(surface_of(store, name)).values(), ("pressure", "shear"), strict=True):
            assert ours.sum(axis=0) == pytest.approx(
                expected[f"results/ahmedml/{name}.vtp"][f"force_{theirs}"], abs=1e-7
            )
        facts = store.facts(name)
        assert facts.parameters["body-length"] / 1000 == pytest.approx(np.ptp(facts.body, axis=0)[0], rel=0.01)
    run = [f"dataset.store={store.path}", f"run_dir={tmp_path / 'run'}", "experiment=cpu", "trainer.max_steps=300"]
    train.main(["dataset=folder", *settings, *run, "trainer.validations=1", "report=false"])
    cases = read_table(tmp_path / "run" / "evaluation" / "cases.csv", "case")
    assert min(cases.numbers("drag_true") + cases.numbers("drag_predicted")) > 0


def test_the_ahmedml_settings_read_a_genuine_run(tmp_path, convert):
    (run := tmp_path / "source" / "run_1").mkdir(parents=True)
    shutil.copy(RESULTS / "ahmedml" / "boundary_1_mapped.vtp", run / "boundary_1.vtp")
    shutil.copy(RESULTS / "ahmedml" / "ahmed_1_downsampled.stl", run / "ahmed_1.stl")
    store, _ = convert(*(f"dataset.{part}=null" for part in ("volume", "forces", "split")), dataset="ahmedml")
    assert store.facts("run_1").forces["drag"] / (0.5 * 0.112) == pytest.approx(0.256, abs=1e-3)
