"""Intervals, likeness and fine-tuning, measured on the miniatures with short runs.

python -m tests.benchmarks.design_loop FOLDER intervals wing|suv
python -m tests.benchmarks.design_loop FOLDER adapting
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import abupt
from abupt import train
from data_pipelines.body import Wall
from data_pipelines.meshes import triangles_of
from data_pipelines.store import Store
from tests.synthetic import SHARED

FOLDS, STEPS, ADAPTING_STEPS = 4, 800, 300
SETS = {"wing": ("shift_wing_m085", "merged_surfaces_onshape_200k.stl"), "suv": ("shift_suv", "merged_surfaces.stl")}


def trained(folder, name, dataset, *settings, split_seed=0):
    source, store = SHARED / f"mini-{dataset.split('_')[1]}", folder / f"store-{dataset}-{split_seed}"
    data = [
        f"dataset={dataset}",
        f"dataset.source={source}",
        f"dataset.store={store}",
        f"dataset.split_seed={split_seed}",
    ]
    train.main([*data, "report=false", f"run_dir={folder / name}", *settings])
    return abupt.load(folder / name), Store(store)


def intervals(folder, which):
    """Each fold is a whole run on another split: calibrated on its validation cases, and tried on its test cases."""
    dataset, design = SETS[which]
    rows, doubts = [], []
    for fold in range(FOLDS):
        surrogate, store = trained(
            folder, f"{which}{fold}", dataset, "experiment=cpu", f"trainer.max_steps={STEPS}", split_seed=fold
        )
        for name in surrogate.setup.splits["test"]:
            facts, cells = store.facts(name), store.tables(name, ["surface"])["surface"]
            result = surrogate.predict(
                SHARED / f"mini-{which}" / name / design, **surrogate.setup.envelope.conditions_of(facts)
            )
            found = vars(result.forces)
            rows.append([(facts.forces[f], found[f"{f}_low"], found[f"{f}_high"]) for f in ("drag", "lift")])
            error = np.abs(result.flow.fields("surface", cells)["surface_pressure"] - cells["surface_pressure"])
            face = Wall(triangles_of(result.surface)).nearest(cells["position"])[0]
            doubts.append(spearmanr(result.surface["surface_pressure_spread"][face], error)[0])
    for force, (true, low, high) in zip(("drag", "lift"), np.transpose(rows, (1, 2, 0)), strict=True):
        spread = np.ptp(np.percentile([store.facts(name).forces[force] for name in store.names()], [5, 95]))
        held = np.sum((low <= true) & (true <= high))
        print(f"RESULT {which} {force}: {held} of {len(true)} held; width/spread {np.mean(high - low) / spread:.2f}")
    print(f"RESULT {which}: rank correlation of spread and error over the surface {np.mean(doubts):.2f}")


def adapting(folder):
    estates, _ = trained(folder, "estates", "shift_suv_estate", "experiment=cpu", f"trainer.max_steps={2 * STEPS}")
    files = {
        file.parent.relative_to(SHARED / "mini-suv").as_posix(): file for file in SHARED.glob("mini-suv/*/*/*.stl")
    }
    unseen = {
        name: estates.design(file).novelty for name, file in files.items() if name not in estates.setup.splits["train"]
    }
    is_fastback, novelty = np.array(["fastback" in name for name in unseen]), np.array(list(unseen.values()))
    print(f"RESULT AUROC {roc_auc_score(is_fastback, novelty):.3f}; estates up to {novelty[~is_fastback].max():.2f}")
    print(f"RESULT novelty of fastbacks from {novelty[is_fastback].min():.2f}")
    drivaer = estates.design(SHARED / "public/geometry/drivaer_fastback_body.obj.gz")
    print(f"RESULT novelty of the DrivAer {drivaer.novelty:.1f}")

    start = f"init={folder / 'estates'}"
    for method, settings in {
        "scratch": ["experiment=cpu"],
        "full": [start],
        "low-rank": [start, "optimizer.rank=4"],
    }.items():
        errors = []
        for seed in range(3):
            short = [f"trainer.max_steps={ADAPTING_STEPS}", "trainer.cases=6", f"seed={seed}"]
            trained(folder, f"{method}{seed}", "shift_suv_fastback", *settings, *short)
            metrics = json.loads((folder / f"{method}{seed}" / "evaluation" / "metrics.json").read_text())
            errors.append(metrics["fields"]["surface_pressure"]["mae"])
        print(f"RESULT {method}: surface pressure {np.sort(errors).round(1)} Pa")


if __name__ == "__main__":
    {"intervals": intervals, "adapting": adapting}[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])
