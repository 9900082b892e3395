"""`dataset=folder`: from files as solvers leave them to the right force, or to the right question."""

import json
from functools import partial

import numpy as np
import pytest
import pyvista as pv

from data_pipelines.errors import InputError
from tests.solver_output import (
    STREAM,
    flow,
    recast,
    save,
    write_ensight,
    write_foam_case,
    write_foam_export,
    write_plain,
)
from tests.synthetic import DENSITY, GRADIENT, PRESSURE, SPEED


@pytest.fixture
def source(tmp_path):
    return tmp_path / "source"


@pytest.fixture
def folder(convert):
    return partial(convert, dataset="folder")


def force_of(store, name):
    forces = store.facts(name).forces
    return pytest.approx([forces["drag"], forces["lift"]], rel=1e-3, abs=1e-3)


def table(store, name, which):
    return store.tables(name, [which])[which]


def test_what_the_files_cannot_tell_is_asked_for(source, folder):
    for step in (100, 200):
        write_foam_export(source / "a", 1, step)
    with pytest.raises(InputError) as error:
        folder()
    asked = [line.split("=")[0].strip() for line in str(error.value).splitlines()[1:]]
    assert asked == [f"dataset.{key}" for key in ("surface.patches", "time", "freestream.speed", "freestream.density")]


def test_foam_exports_give_the_solvers_force_whatever_step_they_end_on(source, folder):
    forces = {name: write_foam_export(source / name, n, 100 * n) for n, name in enumerate(["long", "short"], 1)}
    (source / "README.md").write_text("not a case")
    store, names = folder(*STREAM, "dataset.surface.patches=[car]")
    assert names == list(forces)
    for name, force in forces.items():
        assert force[::2].tolist() == force_of(store, name) == list(store.facts(name).solver_forces.values())
        volume = table(store, name, "volume")
        assert volume["volume_pressure"] == pytest.approx(volume["position"] @ GRADIENT / 10, abs=1e-3)


def test_a_changed_piece_of_an_index_is_converted_again(source, folder):
    write_foam_export(source / "a", 1)
    settings = *STREAM, "dataset.surface.patches=[car]", "dataset.forces=null"
    before = folder(*settings)[0].facts("a").forces["lift"]
    piece = max((source / "a" / "VTK" / "a_200" / "boundary").iterdir())
    mesh = pv.read(piece)
    mesh["p"] *= 2
    mesh.save(piece)
    assert folder(*settings)[0].facts("a").forces["lift"] == pytest.approx(2 * before)


@pytest.mark.parametrize("results", [".", "processor0"])
@pytest.mark.parametrize(("time", "drop"), [("last", 400), (100, 200)])
def test_an_openfoam_case_is_read_at_the_chosen_time(source, folder, results, time, drop):
    write_foam_case(source / "a", (100, 200), results)
    store, _ = folder(*STREAM, "dataset.surface.patches=cube", f"dataset.time={time}")
    assert force_of(store, "a") == [DENSITY * drop, 0]
    assert len(table(store, "a", "volume")["velocity"]) == 26


@pytest.mark.parametrize(("time", "factor"), [("last", 2), (1, 1)])
def test_ensight_with_vectors_as_scalars(source, folder, time, factor):
    force = write_ensight(source / "a", 1, times=(1.0, 2.0))
    store, _ = folder(*STREAM, f"dataset.time={time}")
    assert (factor * force[::2]).tolist() == force_of(store, "a")
    volume = table(store, "a", "volume")
    assert volume["velocity"] == pytest.approx(factor * SPEED * ([1, 0, 0] + volume["position"] / 100), abs=1e-3)


def test_zones_wound_each_their_own_way_without_the_far_field(source, folder):
    body, _, force = flow(1)
    body = recast(body, Pressure=body["p"], WallShearStress=body["shear"])
    is_front = body.cell_centers().points[:, 0] < 0
    far = recast(pv.Cube().scale(50), Pressure=np.zeros(6), WallShearStress=np.zeros((6, 3)))
    zones = {"wall1": body.remove_cells(is_front), "wall2": body.remove_cells(~is_front).flip_faces(), "FarField": far}
    save(pv.MultiBlock(zones), source / "a" / "zones.vtm")
    with pytest.raises(InputError, match=r"FarField .* bounds the domain"):
        folder(*STREAM, "dataset.surface.patches=[*]")
    assert force[::2].tolist() == force_of(folder(*STREAM, "dataset.surface.patches=[wall*]")[0], "a")


def test_a_half_model_in_millimetres_with_y_up_becomes_the_whole_body(source, folder):
    body, volume, force = flow(1)
    half = recast(body, Pressure=body["p"] + PRESSURE, WallShearStress=body["shear"])
    half = half.remove_cells(half.cell_centers().points[:, 1] < 0)
    volume = recast(volume, Velocity=volume["U"]).clip("-y")
    for mesh, name in ((half, "wall.vtp"), (volume, "flow.vtu"), (half.fill_holes(99), "design.stl")):
        save(mesh.rotate_x(-90, transform_all_input_vectors=True).scale(1000), source / "a" / name)
    with pytest.raises(InputError, match=r"dataset\.frame\.units"):
        folder(*STREAM)
    store, _ = folder(
        *STREAM, "dataset.frame.units=mm", "dataset.frame.up=+y", f"dataset.freestream.pressure={PRESSURE}"
    )
    assert force[::2].tolist() == force_of(store, "a")
    assert np.ravel(store.facts("a").body, "F") == pytest.approx(body.bounds, abs=1e-4)
    assert store.facts("a").reference_area == 2
    assert (np.abs(table(store, "a", "geometry")["position"][:, 1]) > 1e-6).all()  # none lies on the lid
    volume = table(store, "a", "volume")
    assert volume["position"][:, 1].min() == -6
    assert volume["velocity"] == pytest.approx(SPEED * ([1, 0, 0] + volume["position"] / 100), abs=1e-3)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("surface.fields.wall_shear.on_fluid=true", "pulls the body upstream"),
        ("freestream.speed=3", "pressure coefficient comes out"),
        ("freestream.speed=300", "the velocity reaches"),
        ("half_model=true", "both sides"),
        ("surface.fields.wall_shear.array=Heat", "has 1 components"),
        ("surface.patches=wheel", "no patch wheel"),
    ],
)
def test_a_setting_that_the_physics_contradicts_is_refused(source, folder, setting, message):
    write_plain(source / "a", 1)
    with pytest.raises(InputError, match=message):
        folder(*STREAM, f"dataset.{setting}")


@pytest.mark.parametrize(
    "text",
    [
        "case,Speed (m/s),rho,note\nrun_002,40,1.225,fast\nrun_001,30,1.225,\n",
        "\ufeffMy runs\r\n\r\nRun; speed; density\r\n1; 30,0; 1,2250\r\n2; 40,0; 1,2250\r\n",
    ],
)
def test_conditions_are_joined_from_a_table(source, folder, text):
    for number, speed in ((1, 30), (2, 40)):
        write_plain(source / f"run_00{number}", number, speed)
    (source / "cases.csv").write_text(text, "utf-8")
    store, names = folder()
    assert [store.facts(name).freestream[:2] for name in names] == [(30, DENSITY), (40, DENSITY)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("1,30\n1,31\n", "several rows for 1"), ("7,30\n", "no row with run_1"), ("1,30 m/s\n", "line 2: speed is")],
)
def test_a_table_that_cannot_be_joined_says_why(source, folder, rows, message):
    write_plain(source / "run_1", 1)
    (source / "cases.csv").write_text(f"case,speed\n{rows}")
    with pytest.raises(InputError, match=message):
        folder(STREAM[1])


def test_conditions_in_each_case_may_be_nested_or_quoted(source, folder):
    write_plain(source / "a", 1)
    (source / "a" / "setup.json").write_text(json.dumps({"speed": "30", "air": {"rho": DENSITY}, "by": "me"}))
    assert folder("dataset.freestream.density=air.rho")[0].facts("a").freestream[:2] == (30, DENSITY)


def test_an_angle_that_is_no_number_is_not_taken_for_zero(source, folder):
    write_plain(source / "a", 1)
    (source / "a" / "setup.json").write_text('{"alpha": "2,5"}')
    with pytest.raises(InputError, match="no finite number 'alpha'"):
        folder(*STREAM)


def test_a_store_remembers_its_facts(source, folder):
    write_plain(source / "a", 1)
    first = folder(*STREAM)
    assert folder() == folder("dataset.source=null") == first
