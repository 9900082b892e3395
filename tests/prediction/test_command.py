import csv

import numpy as np
import pytest
import pyvista as pv

import abupt
from abupt import predict
from abupt.prediction import streaming
from tests.synthetic import ellipsoid


@pytest.fixture
def command(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, folder in enumerate(["a", "b (new)"], 1):
        (tmp_path / folder).mkdir()
        ellipsoid(number).save(tmp_path / folder / "wing.stl")

    def call(*overrides):
        predict.main([f"checkpoint={run}", "output=out", *overrides])
        return rows(tmp_path)

    return call


def rows(folder):
    with (folder / "out" / "forces.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_polar_of_files_with_one_name_overwrites_nothing(command, run, tmp_path):
    table = command("geometry=*/wing.stl", "conditions.alpha=[1,9]")
    assert [row["name"] for row in table] == [f"{at}_wing_alpha{alpha}" for at in ("a", "b__new_") for alpha in (1, 9)]
    assert float(table[2]["drag"]) == abupt.load(run).predict("b (new)/wing.stl", alpha=1).forces.drag
    assert "outside the training range" in table[1]["warnings"]
    surfaces = [pv.read(tmp_path / "out" / f"{row['name']}_surface.vtp") for row in table]
    assert len({surface["cp"].sum() for surface in surfaces}) == 4
    assert (tmp_path / "out" / "polar.png").read_bytes().startswith(b"\x89PNG")


def test_a_bad_file_costs_only_its_own_row(command, tmp_path):
    (tmp_path / "a" / "cut.stl").write_bytes((tmp_path / "a" / "wing.stl").read_bytes()[:999])
    with pytest.raises(SystemExit, match=r"cut\.stl"):
        command("geometry=a", "conditions.alpha=2")
    bad, good = rows(tmp_path)
    assert (bool(bad["error"]), bool(bad["drag"]), bool(good["error"]), bool(good["drag"])) == (
        True,
        False,
        False,
        True,
    )


def test_a_failed_batch_keeps_earlier_results(command, tmp_path):
    earlier = command("geometry=b (new)/wing.stl", "conditions.alpha=2")
    with pytest.raises(SystemExit, match=r"absent\.stl does not exist"):
        command("geometry=absent.stl", "conditions.alpha=2")
    assert rows(tmp_path) == earlier


def test_a_table_of_designs_as_a_spreadsheet_saves_it(command, tmp_path):
    text = "Study 3\n\nName;Geometry;Alpha;Note\n../=x;a\\wing.stl;1,5;first\n;;;\nsecond;b (new)/wing.stl;2;\n"
    (tmp_path / "designs.csv").write_text(text, "utf-8-sig")
    table = command("designs=designs.csv")
    assert [(row["name"], row["alpha"]) for row in table] == [("__x", "1.5"), ("second", "2.0")]
    assert (tmp_path / "out" / "__x_surface.vtp").exists()


def test_a_column_that_the_model_cannot_heed_is_refused(command, tmp_path):
    (tmp_path / "designs.csv").write_text("geometry,alpha,mach\na/wing.stl,2,0.5\n")
    with pytest.raises(SystemExit, match="'mach', but the model was not trained on"):
        command("designs=designs.csv")


def test_files_can_be_assembled_into_one_body(command):
    [row] = command("geometry=*/wing.stl", "assemble=true", "conditions.alpha=2", "surface=false")
    assert row["geometry"] == "a/wing.stl + b (new)/wing.stl"


@pytest.mark.parametrize(
    ("setting", "file", "count"),
    [
        ("volume.grid=[7,5,4]", "wing_grid.vti", 140),
        ("volume.slices.y=0.5", "wing_slice_y0.5.vti", 60),
        ("volume.points=points.npy", "wing_points.vtp", 70),
        ("volume.points=mesh.vtu", "wing_points.vtu", 64),
    ],
)
def test_volume_files_hold_the_fields_at_their_own_points(command, run, tmp_path, monkeypatch, setting, file, count):
    monkeypatch.setattr(streaming, "BLOCK", 32)
    np.save("points.npy", np.random.default_rng(0).uniform(-3, 3, (70, 3)))
    pv.ImageData(dimensions=(4, 4, 4)).cast_to_unstructured_grid().save("mesh.vtu")
    command("geometry=a", "conditions.alpha=2", setting, "volume.resolution=10", "volume.box=[-4,5,-2,2,-2,3]")
    written = pv.read(tmp_path / "out" / file)
    assert written.n_points == count
    for name, values in abupt.load(run).predict("a/wing.stl", alpha=2).volume(written.points).items():
        assert written[name] == pytest.approx(values.astype(float), abs=1e-2)
