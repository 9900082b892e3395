import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import pyvista as pv

from data_pipelines.errors import InputError
from data_pipelines.forces import drag_and_lift
from data_pipelines.store import Store
from data_pipelines.summary import summarize
from tests.synthetic import GRADIENT, PRESSURE, SHARED, Q, write_suv, write_wing


@pytest.fixture
def case(tmp_path):
    return write_wing(tmp_path / "source", 1)


def edit(path, change):
    mesh = pv.read(path)
    change(mesh)
    mesh.save(path)


def stored(store, name, table):
    return store.tables(name, [table])[table]


def test_a_case_is_stored_in_gauge_pressure_with_outward_normals(tmp_path, convert):
    write_suv(tmp_path / "source", 1)
    store, [name] = convert(dataset="shift_suv")
    surface, facts = stored(store, name, "surface"), store.facts(name)
    assert surface["surface_pressure"] == pytest.approx(surface["position"] @ GRADIENT, abs=0.01)
    assert (np.vecdot(surface["normal"], surface["position"]) > 0).all()
    assert drag_and_lift(surface, 0) == pytest.approx(facts.solver_forces, rel=1e-4)
    assert facts.family == "AeroSUV_full_scale_estate_transient"


def test_other_mach_numbers_are_left_out(tmp_path, case, convert):
    write_wing(tmp_path / "source", 2, mach=0.5)
    store, names = convert()
    assert names == store.names() == ["OnShape_luminary_crm_version001/sample_000001"]


def test_a_surface_wound_inwards_gives_the_same_force(case, convert):
    edit(case / "merged_surfaces.vtp", lambda mesh: mesh.flip_faces(inplace=True))
    store, [name] = convert()
    assert store.facts(name).forces == pytest.approx(store.facts(name).solver_forces, rel=1e-4)


@pytest.mark.parametrize(("min_points", "expected"), [(0, 23), (100, 100), (100_000, 226)])
def test_the_volume_is_cut_to_a_share_but_not_below_a_floor(case, convert, min_points, expected):
    store, [name] = convert(f"dataset.volume.min_points={min_points}")
    assert len(np.unique(stored(store, name, "volume")["position"], axis=0)) == expected


def remove_array(case):
    edit(case / "merged_surfaces.vtp", lambda mesh: mesh.rename_array("Pressure (Pa)", "p"))


def truncate(case):
    file = case / "merged_volumes.vtu"
    file.write_bytes(file.read_bytes()[:3000])


def poison(case):
    edit(case / "merged_volumes.vtu", lambda mesh: mesh["Velocity (m/s)"].__setitem__(3, np.nan))


def reverse_shear(case):
    edit(case / "merged_surfaces.vtp", lambda mesh: mesh["Wall Shear Stress (N/m²)"].__imul__(-1))


def use_millimetres(case):
    edit(case / "merged_surfaces_onshape_200k.stl", lambda mesh: mesh.scale(1000, inplace=True))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (remove_array, r"has no array 'Pressure \(Pa\)'.*Wall Shear Stress.*, p\b"),
        (truncate, "merged_volumes.vtu cannot be read"),
        (poison, "3 values of 'Velocity.*not finite"),
        (reverse_shear, "but the solver reports"),
        (use_millimetres, "same frame and units"),
        (lambda case: (case / "params.json").write_text("{"), "not valid JSON"),
        (lambda case: (case / "merged_surfaces.vtp").unlink(), "does not exist"),
    ],
)
def test_a_bad_case_is_named_and_leaves_nothing_behind(tmp_path, case, convert, damage, message):
    damage(case)
    with pytest.raises(InputError, match=f"sample_000001.*{message}"):
        convert()
    assert not list((tmp_path / "store").rglob("*.arrow"))


def test_an_empty_folder_is_refused(tmp_path, convert):
    (tmp_path / "source").mkdir()
    with pytest.raises(InputError, match="has no case folder like"):
        convert()


def test_only_new_and_changed_cases_are_converted_again(tmp_path, case, convert, monkeypatch):
    write_wing(tmp_path / "source", 2)
    convert()
    write_wing(tmp_path / "source", 3)
    (case / "params.json").write_text(json.dumps(json.loads((case / "params.json").read_text()) | {"S_ref": 30}))
    written = []
    monkeypatch.setattr(Store, "write", lambda self, case, write=Store.write: (written.append(case), write(self, case)))
    convert()
    assert sorted((case.facts.name[-1], case.facts.reference_area) for case in written) == [("1", 30), ("3", 2)]


def test_a_store_filled_in_another_way_is_refused(case, convert):
    convert()
    with pytest.raises(InputError, match=r"another dataset\.volume"):
        convert("dataset.volume.fraction=0.5")


def test_a_store_works_without_its_source(tmp_path, case, convert):
    _, names = convert()
    shutil.rmtree(tmp_path / "source")
    assert convert("dataset.source=null")[1] == names


def test_a_case_that_goes_bad_is_not_used_until_it_is_mended(tmp_path, case, convert, caplog):
    write_wing(tmp_path / "source", 2)
    _, names = convert()
    sound = (case / "merged_volumes.vtu").read_bytes()
    truncate(case)
    assert convert()[1] == convert("dataset.source=null")[1] == names[1:]
    assert "Set aside" in caplog.text
    (case / "merged_volumes.vtu").write_bytes(sound)
    assert convert()[1] == convert("dataset.source=null")[1] == names


def test_many_bad_cases_stop_the_conversion_unless_allowed(tmp_path, case, convert):
    for number in (2, 3):
        truncate(write_wing(tmp_path / "source", number))
    with pytest.raises(InputError, match="2 of 3 cases failed"):
        convert()
    assert len(convert("dataset.max_set_aside=1")[1]) == 1


def test_the_summary_points_at_repeated_and_outlying_cases(tmp_path, case, convert):
    for number in range(2, 8):
        shutil.copytree(case, case.with_name(f"sample_00000{number}"))
    odd = write_wing(tmp_path / "source", 9)
    edit(odd / "merged_surfaces.vtp", lambda mesh: mesh["Pressure (Pa)"].__setitem__(0, PRESSURE - 9 * Q))
    store, names = convert("dataset.forces=null")
    summary = summarize(store, {"train": names[1:], "test": names[:1]})
    assert re.search(r"7 cases share one.*000001 \(test\)", summary)
    assert "sample_000009: lowest cp is -9" in summary


def test_a_full_store_needs_neither_vtk_nor_the_hub(tmp_path, case, convert):
    store, _ = convert()
    settings = ["dataset=shift_wing_m085", f"dataset.source={tmp_path / 'source'}", f"dataset.store={store.path}"]
    script = (
        "import sys; sys.set_lazy_imports_filter(lambda *_: False); "
        "from abupt import prepare; prepare.main(sys.argv[1:]); "
        "sys.exit(sorted({'vtkmodules', 'igl', 'huggingface_hub'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script, *settings], check=True)


def test_a_damaged_table_says_what_to_delete(case, convert):
    store, [name] = convert()
    (store.folder(name) / "surface.arrow").write_bytes(b"ARROW1")
    with pytest.raises(InputError, match=r"Delete .*sample_000001"):
        stored(store, name, "surface")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dataset", "folder", "count"),
    [("shift_wing_m085", "mini-wing", 40), ("shift_wing_m05", "mini-wing", 4), ("shift_suv", "mini-suv", 50)],
)
def test_stored_forces_match_the_solvers(convert, dataset, folder, count):
    store, names = convert(f"dataset.source={SHARED / folder}", dataset=dataset)
    assert len(names) == count
    for name in names:
        facts = store.facts(name)
        forces = drag_and_lift(stored(store, name, "surface"), facts.freestream.alpha)
        assert forces == pytest.approx(facts.solver_forces, rel=0.01)
