import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import pyvista as pv

from abupt.model_file import write_model
from abupt.rom import build, evaluate, fit, load, predict, study
from abupt.rom.settings import Network
from data_pipelines.errors import InputError
from data_pipelines.tables import read_table

QUICK = ["regressors=[spline]"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_saved_network_predicts_as_it_did_and_without_torch(wind, tmp_path):
    angles = range(0, 91, 10)
    fit.main([f"cases={wind.write(tmp_path, angles)}", "experiment=paper", "network.epochs=20"])
    settings = Network("all_modes", 6, 32, 0.2, 20, 4, 0.001, 0)
    fresh = build(
        [*map(wind.at, angles)], {"angle": angles}, regressors=["network"], folds=0, energy=0.8, network=settings
    )
    script = (
        "import sys, abupt; print(abupt.rom.load('rom').predict(angle=57)[-1, 0]);"
        "assert not {'torch', 'numba', 'pyvista', 'matplotlib', 'sklearn'} & sys.modules.keys()"
    )
    assert float(subprocess.check_output([sys.executable, "-c", script])) == pytest.approx(
        fresh.predict(angle=57)[-1, 0]
    )
    with pytest.raises(InputError, match="no error estimate"):
        load("rom").error(angle=57)


def test_vtk_snapshots_give_point_or_cell_fields(wind, tmp_path):
    cases = wind.write(tmp_path, range(0, 91, 10), ".vtu")
    with pytest.raises(SystemExit, match=r"has the arrays: U, p. Name one with field="):
        fit.main([f"cases={cases}"])
    fit.main([f"cases={cases}", "field=U", *QUICK])
    np.testing.assert_allclose(load("rom").predict(angle=57), wind.at(57), atol=1e-3)
    fit.main([f"cases={cases}", "field=p", *QUICK])
    predict.main(["model=rom", "conditions.angle=57", "output=p.vtk"])
    np.testing.assert_allclose(pv.read("p.vtk").cell_data["p"], 57**2, rtol=1e-5)
    np.testing.assert_allclose(load("rom").at([1.5, 1.5, 0.5]).predict(angle=57), [57**2], rtol=1e-5)

    pv.read("40.vtu").translate([0.01, 0, 0]).save("40.vtu")
    with pytest.raises(SystemExit, match=r"40\.vtu is on another mesh than .*/0\.vtu"):
        fit.main([f"cases={cases}", "field=U"])


def test_probes_snap_to_a_surface(tmp_path):
    plate = pv.Plane(i_resolution=4, j_resolution=4)
    plate.save("plate.vtp")
    for speed in (1, 2, 3):
        np.save(f"{speed}.npy", speed * plate.points[:, 0])
    (tmp_path / "cases.csv").write_text("file,speed\n1.npy,1\n2.npy,2\n3.npy,3\n")
    fit.main(["cases=cases.csv", "mesh=plate.vtp", *QUICK])
    np.testing.assert_allclose(load("rom").at([0.1, 0.2, 0.001]).predict(speed=2.5), [0.25], rtol=1e-5)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: np.save(file, np.zeros((59, 3))), r"20\.npy has shape \(59, 3\), but .*0\.npy has \(60, 3\)"),
        (lambda file: np.save(file, np.full((60, 3), np.inf)), r"20\.npy holds values that are not finite"),
        (lambda file: np.save(file, np.array([{}])), r"20\.npy is cut short, or not a plain NumPy array"),
        (lambda file: file.write_bytes(file.read_bytes()[:300]), r"20\.npy is cut short"),
        (lambda file: file.write_bytes(b""), r"20\.npy is cut short"),
        (lambda file: file.unlink(), r"20\.npy, which does not exist"),
        (lambda _: pv.Sphere().cast_to_unstructured_grid().save("mesh.vtu"), "has values at 60 places"),
        (lambda file: file.with_name("cases.csv").write_text("file,x\n0.npy,1\n10.npy,1\n"), "the same conditions"),
        (lambda file: file.with_name("cases.csv").write_text("file\n0.npy\n"), "No parameter"),
    ],
)
def test_bad_snapshots_are_named_and_the_earlier_model_survives(wind, model, tmp_path, damage, message):
    shutil.copytree(model, "rom")
    wind.write(tmp_path, range(0, 41, 10))
    damage(tmp_path / "20.npy")
    with pytest.raises(SystemExit, match=message):
        fit.main(["cases=cases.csv", "mesh=mesh.vtu"])
    np.testing.assert_array_equal(load("rom").predict(angle=57), load(model).predict(angle=57))


def test_other_files_are_not_overwritten(wind, model, tmp_path):
    cases = wind.write(tmp_path, [5, 15, 25])
    write_model(tmp_path / "run/model.safetensors", "surrogate", {}, {"weights": np.ones(1)})
    with pytest.raises(SystemExit, match="holds another kind of model"):
        fit.main([f"cases={cases}", "output=run"])
    with pytest.raises(SystemExit, match="would be overwritten"):
        evaluate.main([f"model={model}", f"cases={cases}", "output=."])
    with pytest.raises(SystemExit, match="is an input"):
        predict.main([f"model={model}", f"probes={cases}", f"output={cases}"])


def test_evaluation_scores_the_model_and_linear_interpolation(wind, model, tmp_path):
    cases = wind.write(tmp_path, [55, 60])
    evaluate.main([f"model={model}", f"cases={cases}", "output=out", "free_stream=2", "error_fields=all"])
    table = read_table(tmp_path / "out/cases.csv", "file")
    linear = np.mean((wind.at(55) - (wind.at(50) + wind.at(60)) / 2) ** 2) ** 0.5 / 2
    assert table.numbers("linear_rms") == pytest.approx([linear, 0], abs=1e-9)
    assert table.texts("trained_on") == ["False", "True"]
    error = wind.at(55) - load(model).predict(angle=55)
    assert table.numbers("max")[0] == pytest.approx(abs(error).max() / 2)
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert metrics["linear"]["velocity"]["rms"] == pytest.approx(linear / 2**0.5)
    np.testing.assert_allclose(pv.read("out/error_fields/1_55.vtu")["error"], error)


def test_a_model_that_has_left_its_snapshots_says_what_it_interpolates(wind, model, tmp_path):
    shutil.copytree(model, "elsewhere/rom")
    evaluate.main(["model=elsewhere/rom", f"cases={wind.write(tmp_path, [55])}"])
    assert "interpolation of the kept modes" in (tmp_path / "elsewhere/rom/evaluation/report.html").read_text()
    with pytest.raises(SystemExit, match="does not list the snapshots that the model was fitted to"):
        evaluate.main(["model=elsewhere/rom", "cases=cases.csv", f"training={wind.write(tmp_path / 'x', [1, 2, 3])}"])


def test_prediction_writes_meshes_arrays_and_probes(wind, model, tmp_path):
    (tmp_path / "mission.csv").write_text("Angle;note\n57,5;gusty\n91;calm\n")
    (tmp_path / "probes.csv").write_text("name,x,y,z\n=mast,0.5,1.5,1\n")
    predict.main([f"model={model}", "table=mission.csv", "output=wind.npy"])
    np.testing.assert_allclose(np.load("wind.npy"), [wind.at(57.5), wind.at(91)], atol=1e-3)
    predict.main([f"model={model}", "conditions.angle=[57,91]", "output=wind.vtu"])
    np.testing.assert_allclose(pv.read("wind_0001.vtu").point_data["velocity"], wind.at(91), atol=1e-3)
    estimates = read_table(tmp_path / "wind.estimates.csv", "file").numbers("estimated_rms")
    assert estimates == pytest.approx(load(model).error(angle=[57, 91]))
    predict.main([f"model={model}", "table=mission.csv", "probes=probes.csv", "output=wind.csv"])
    table = read_table(tmp_path / "wind.csv", "probe")
    assert table.texts("probe") == ["'=mast"] * 2
    assert table.numbers("velocity_y") == pytest.approx(3.5 * np.sin(np.radians([57.5, 91])), abs=1e-3)


@pytest.mark.parametrize("modes_from", ["training", "all"])
def test_the_energy_study_shows_whether_the_held_out_case_shaped_the_modes(wind, tmp_path, modes_from):
    wind.write(tmp_path, range(0, 91, 10))
    odd = wind.at(50) + np.random.default_rng(0).normal(size=(60, 3))
    np.save("50.npy", odd)
    settings = ["hold_out.angle=50", "components=[1]", "energies=[0.5,1]", "network.epochs=5", "free_stream=2"]
    study.main(["cases=cases.csv", "mesh=mesh.vtu", "output=out", f"modes_from={modes_from}", *settings])
    table = read_table(tmp_path / "out/errors.csv", "model")
    rms = dict(zip(table.texts("model"), table.numbers("rms"), strict=True))  # each model's last row: all the energy
    assert [*rms] == ["per_mode", "all_modes", "retained_modes", "projection", "linear interpolation"]
    assert (rms["projection"] < 1e-5) == (modes_from == "all")
    assert rms["projection"] == min(rms.values())
    assert np.mean(pv.read("out/errors.vtu")["y error at 100 %"] ** 2) ** 0.5 / 2 == pytest.approx(rms["all_modes"])


def test_the_sweeps_and_the_mode_pictures(wind, tmp_path):
    common = [f"cases={wind.write(tmp_path, range(0, 91, 10))}", "mesh=mesh.vtu", "components=[2]", "output=out"]
    study.main([*common, "study=width", "widths=[2,3]", "hold_out.angle=50", "network.epochs=5"])
    assert read_table(tmp_path / "out/costs.csv", "model").texts("model") == ["2 neurons", "3 neurons"]
    study.main([*common, "study=modes"])
    modes = pv.read("out/modes.vtu")
    assert np.dot(modes["z mode 1"], modes["z mode 2"]) == pytest.approx(0, abs=1e-5)
    assert (tmp_path / "out/figures/modes_2.png").exists()
    with pytest.raises(SystemExit, match="hold_out matches 0 cases"):
        study.main([*common, "study=depth", "hold_out.angle=56"])
