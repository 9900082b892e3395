import numpy as np
import pytest
import pyvista as pv

from abupt import inspect, prepare
from abupt.cli import configure
from data_pipelines.files import read_json
from tests.solver_output import STREAM, flow, recast, save, write_foam_export, write_plain


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def spec_of(*overrides):
    return configure("prepare", prepare.PrepareConfig, overrides).dataset


def test_the_written_file_asks_and_then_converts(tmp_path, capsys):
    force = write_foam_export(tmp_path / "my cars" / "a", 1)
    inspect.main(["my cars"])
    listing = capsys.readouterr().out
    assert all(part in listing for part in ("boundary.vtm", "car: surface", "wallShearStress", "x -9 to -9"))
    assert "abupt train 'dataset=my cars.yaml'" in listing
    with pytest.raises(SystemExit, match=r"\?\?\? for freestream\.density, freestream\.speed, surface\.patches"):
        prepare.main(["dataset=my cars.yaml"])

    file = tmp_path / "my cars.yaml"
    file.write_text(file.read_text().replace("???", "[car]", 1).replace("???", "30", 1).replace("???", "1.225", 1))
    prepare.main(["dataset=my cars.yaml", "dataset.store=store"])
    assert read_json(tmp_path / "store/cases/a/case.json")["forces"]["drag"] == pytest.approx(force[0], rel=1e-4)
    assert spec_of("dataset=folder", "dataset.source=my cars").recipe() == spec_of("dataset=my cars.yaml").recipe()


def test_answers_are_never_overwritten(tmp_path):
    write_plain(tmp_path / "cars" / "a", 1)
    (tmp_path / "cars.yaml").write_text("mine")
    inspect.main(["cars"])
    with pytest.raises(SystemExit, match="is kept as it is"):
        inspect.main(["cars", *STREAM])
    assert (tmp_path / "cars.yaml").read_text() == "mine"


def test_names_in_the_files_stay_text(tmp_path):
    body, _, _ = flow(1)
    walls = {
        name: recast(body, Pressure=body["p"], **{"a: b\n# c": body["p"]})
        for name in ("${oc.env:HOME}: no", "FarField")
    }
    save(pv.MultiBlock(walls), tmp_path / "no" / "a" / "wall [1].vtm")
    inspect.main(["no", *STREAM])
    spec = spec_of("dataset=no.yaml")
    assert (spec.name, spec.surface.patches) == ("no", ["${oc.env:HOME}: no"])
    prepare.main(["dataset=no.yaml"])


@pytest.mark.parametrize(
    ("files", "cases", "surface"),
    [
        (["a/wall.vtp", "b/wall.vtp"], ["*"], "wall.vtp"),
        (["x/run_1/wall_1.vtp", "x/run_2/wall_2.vtp", "y/run_1/wall_1.vtp"], ["*/run_*"], "wall_[0-9]*.vtp"),
        (["a/out/a.vtp", "b/out/b.vtp"], ["*"], "out/{case}.vtp"),
        (["a/one.vtp", "b/two.vtp", "c/three.vtp"], ["*"], "*.vtp"),
        (["wall_1.vtp", "wall_2.vtp"], ["wall_[0-9]*.vtp"], "{case}.vtp"),
        (["wall.vtp"], ["."], "wall.vtp"),
    ],
)
def test_cases_are_found_in_each_layout(tmp_path, files, cases, surface):
    for number, file in enumerate(files):
        body, _, _ = flow(number)
        save(recast(body, Pressure=body["p"]), tmp_path / "cars" / file)
    spec = spec_of("dataset=folder", "dataset.source=cars", *STREAM)
    assert (spec.cases, spec.surface.file) == (cases, surface)


def test_another_flow_axis_is_asked_for(tmp_path, capsys):
    body, _, _ = flow(1)
    save(recast(body, Pressure=body["p"]).rotate_z(90), tmp_path / "wall.vtp")
    inspect.main(["wall.vtp", *STREAM])
    assert "frame.flow: Which axis points downstream?" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: save(recast(pv.Plane(), p=np.ones(100)), path / "flat.vtp"), "2-D result"),
        (lambda path: save(flow(1)[1], path / "volume.vtu"), "no surface, only a volume"),
        (lambda path: (path / "wall.plt").write_bytes(b"#!TDV112"), "binary Tecplot"),
        (lambda path: (path / "wall.vtp").write_text("<VTKFile"), "cut short"),
        (lambda path: (path / "notes.txt").touch(), "no CFD results"),
        (lambda path: (pv.Cube().save(path / "a.ply"), np.save(path / "p.npy", np.ones(99))), "99 values, but"),
    ],
)
def test_results_that_cannot_be_used_are_refused_with_the_cause(tmp_path, write, cause):
    (tmp_path / "case").mkdir()
    write(tmp_path / "case")
    with pytest.raises(SystemExit, match=cause):
        inspect.main(["case"])
    assert not list(tmp_path.glob("*.yaml"))
