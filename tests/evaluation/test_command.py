import csv
import json
import os
import re
import shutil
import subprocess

import pytest

import abupt
from abupt import evaluate
from tests.synthetic import write_wing


@pytest.fixture(scope="module")
def other(run, tmp_path_factory):
    """An evaluation of three other cases, in two families, one with an awkward name."""
    root = tmp_path_factory.mktemp("other")
    for number in (11, 12):
        family = write_wing(root / "cases", number).parent
    family.rename(root / "cases" / "=<i>$^$")
    write_wing(root / "cases", 13)
    paths = [f"dataset.source={root / 'cases'}", f"dataset.store={root / 'store'}", f"output={root / 'out'}"]
    evaluate.main([f"checkpoint={run / 'model.safetensors'}", "split=all", *paths])
    return root


def cases(folder):
    with (folder / "cases.csv").open() as file:
        return list(csv.DictReader(file))


def test_by_default_the_runs_test_split_is_scored(run, tmp_path):
    evaluate.main([f"checkpoint={run}", f"output={tmp_path}", "report=false"])
    assert [row["case"] for row in cases(tmp_path)] == abupt.load(run).setup.splits["test"]
    assert (tmp_path / "metrics.json").read_text() == (run / "evaluation" / "metrics.json").read_text()


def test_metrics_are_given_for_all_cases_and_for_each_family(other):
    metrics = json.loads((other / "out" / "metrics.json").read_text())
    assert list(metrics["fields"]) == ["surface_pressure", "wall_shear", "volume_pressure", "velocity"]
    assert [family["cases"] for family in metrics["families"].values()] == [2, 1]
    mean = sum(float(row["velocity_mae"]) for row in cases(other / "out")) / 3
    assert metrics["fields"]["velocity"]["mae"] == pytest.approx(mean)


def test_forces_from_the_geometry_are_those_that_prediction_gives(run, other):
    row = cases(other / "out")[-1]
    folder = other / "cases" / row["case"]
    alpha = json.loads((folder / "params.json").read_text())["alpha"]
    predicted = abupt.load(run).predict(folder / "merged_surfaces_onshape_200k.stl", alpha=alpha).forces
    assert float(row["drag_from_geometry"]) == pytest.approx(predicted.drag, rel=1e-4)


def test_the_page_holds_every_figure_and_keeps_names_as_text(other):
    page = (other / "out" / "report.html").read_text()
    figures = {file.stem for file in (other / "out" / "figures").iterdir()}
    assert figures == {"forces", "geometry_forces", "surface_pressure", "pressure_profiles", "velocity", "training"}
    assert page.count('src="data:image/png') == len(figures) == page.count("src=")
    assert "<i>" not in page
    assert cases(other / "out")[0]["family"] == "'=<i>$^$"


@pytest.mark.slow
def test_chromium_shows_every_figure(other, tmp_path):
    probe = "<script>onload = () => document.title = [...document.images].filter(i => i.naturalWidth).length</script>"
    (tmp_path / "page.html").write_text((other / "out" / "report.html").read_text() + probe)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [
        shutil.which("chromium"),
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path}/profile",
    ]
    shown = subprocess.run([*command, (tmp_path / "page.html").as_uri()], capture_output=True, text=True, timeout=120)
    assert re.search("<title>(.*)</title>", shown.stdout)[1] == "6"
