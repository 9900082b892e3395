"""The project as a user meets it: installed, and through the README."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.synthetic import TINY

ROOT = Path(__file__).parents[1]


def test_the_demo_is_at_most_8_mb():
    assert sum(file.stat().st_size for file in (ROOT / "abupt" / "demo").rglob("*") if file.is_file()) <= 8e6


def test_data_pipelines_imports_nothing_of_abupt():
    sources = {file.name: file.read_text() for file in (ROOT / "data_pipelines").rglob("*.py")}
    assert not [name for name, text in sources.items() if re.search(r"(from|import) abupt\b", text)]


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_trains_from_any_folder(tmp_path, origin):
    pip, offline = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-build-isolation", "--no-index"]
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, ROOT], check=True)
        [source] = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", tmp_path / "site", source], check=True)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    command = [tmp_path / "site" / "bin" / "abupt", "train", *TINY, "dataset.max_cases=3"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert str(tmp_path / "site" / "abupt" / "demo") in (tmp_path / "runs" / "demo" / "config.yaml").read_text()
    assert (tmp_path / "runs" / "demo" / "model.safetensors").exists()


@pytest.mark.slow
def test_the_readmes_commands_give_a_useful_model(tmp_path):
    (tmp_path / "abupt").symlink_to(ROOT / "abupt")
    readme = (ROOT / "README.md").read_text()
    for line in re.findall(r"^python (-m abupt\.\w+[^#\n]*)", readme, re.MULTILINE)[:2]:
        subprocess.run([sys.executable, "-P", *line.split()], cwd=tmp_path, check=True)
    subprocess.run(
        [sys.executable, "-Pc", re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]], cwd=tmp_path, check=True
    )

    metrics = json.loads((tmp_path / "runs" / "demo" / "evaluation" / "metrics.json").read_text())
    assert metrics["fields"]["surface_pressure"]["rel_l1"] < 0.15
    [row] = csv.DictReader((tmp_path / "predictions" / "forces.csv").read_text().splitlines())
    assert [float(row["drag"]), float(row["lift"])] == pytest.approx([119.7e3, 2259e3], rel=0.1)
