"""What a user waits for, start-up included: python -m tests.benchmarks.waiting RUN FOLDER

RUN is a model of mini-wing. FOLDER takes the inputs and outputs, and must not exist.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyvista as pv

import abupt
from tests.synthetic import SHARED

CASE = SHARED / "mini-wing" / "OnShape_luminary_crm_version001" / "sample_000001"


def report(label, work, repeats=1):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(f"| {label} | {np.median(seconds):.2f} |", flush=True)


def command(*arguments, succeeds=True):
    def work():
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stderr

    return work


def main(run, folder):
    folder.mkdir()
    wings = {"small": CASE / "merged_surfaces_onshape_200k.stl"}
    for name, levels in {"large": 3, "huge": 5}.items():
        wings[name] = folder / f"{name}.stl"
        pv.read(wings["small"]).subdivide(levels).save(wings[name])

    report("`python -c 'import torch'`", command("-c", "import torch"), 5)
    report("`train --help`", command("-m", "abupt.train", "--help"), 3)
    report("a mistyped setting", command("-m", "abupt.train", "trainer.max_step=1", succeeds=False), 3)
    surrogate = abupt.load(run)
    for name, file in wings.items():
        faces, repeats = f"{(file.stat().st_size - 84) // 50:,} faces", 1 if name == "huge" else 5
        report(f"forces, model loaded, {faces}", lambda file=file: surrogate.predict(file, alpha=2), repeats)
        settings = [f"checkpoint={run}", f"geometry={file}", "conditions.alpha=2", f"output={folder}"]
        report(f"`predict`, {faces}", command("-m", "abupt.predict", *settings), repeats if name == "small" else 1)
    result, points = surrogate.predict(wings["small"], alpha=2), np.random.default_rng(0).uniform(-30, 30, (10**6, 3))
    report("`result.volume`, a million points", lambda: result.volume(points))
    report("of which the wall distance", lambda: result.design.body.locate(points))
    report("`result.sensitivity`", lambda: result.sensitivity("drag"))

    data = ["dataset=shift_wing_m085", f"dataset.source={CASE.parents[1]}", f"dataset.store={folder / 'store'}"]
    training = [
        "-m",
        "abupt.train",
        *data,
        "experiment=cpu",
        "trainer.max_steps=1",
        "report=false",
        f"run_dir={folder}/run",
    ]
    scoring = ["-m", "abupt.evaluate", f"checkpoint={run}", f"output={folder}"]
    report(
        "`inspect`, one OpenFOAM case",
        command("-m", "abupt.inspect", SHARED / "native/openfoam-car", f"output={folder}/a.yaml"),
    )
    report("`prepare`, 40 cases", command("-m", "abupt.prepare", *data))
    report("`train`, one step, scored", command(*training))
    report("`train` again, finding it done", command(*training))
    report("`evaluate`, 4 cases", command(*scoring, "report=false"))
    report("`evaluate`, 4 cases, with the page", command(*scoring))
    report("`evaluate`, 40 cases, with the page", command(*scoring, "split=all"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
