"""Intervals, likeness and fine-tuning, measured on the miniatures with short runs.

python -m tests.benchmarks.design_loop FOLDER intervals wing|suv
python -m tests.benchmarks.design_loop FOLDER adapting
"""

import itertools
import json
import sys
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import abupt
from abupt import train
from abupt.trust.intervals import LEVEL, half_width
from data_pipelines.body import Wall
from data_pipelines.meshes import triangles_of
from data_pipelines.store import Store
from tests.synthetic import SHARED

FOLDS, STEPS, ADAPTING_STEPS = 4, 800, 300
FORCES = ("drag", "lift")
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
    """Each fold is a whole run on another split: calibrated on its validation cases, and tried on its test cases.

    So few calibrations scatter widely, so every other way of halving a fold's held-out cases is tried too.
    """
    dataset, design = SETS[which]
    as_run, all_ways, doubts = [], [], []
    for fold in range(FOLDS):
        short = "experiment=cpu", f"trainer.max_steps={STEPS}"
        surrogate, store = trained(folder, f"{which}{fold}", dataset, *short, split_seed=fold)
        setup, errors = surrogate.setup, []
        for name in setup.splits["validation"] + setup.splits["test"]:
            facts, cells = store.facts(name), store.tables(name, ["surface"])["surface"]
            result = surrogate.predict(SHARED / f"mini-{which}" / name / design, **setup.envelope.conditions_of(facts))
            found = vars(result.forces)
            errors.append([abs(found[force] - facts.forces[force]) for force in FORCES])
            if name in setup.splits["test"]:
                as_run.append([errors[-1], [found[f"{force}_high"] - found[force] for force in FORCES]])
            wrong = np.abs(result.flow.fields("surface", cells)["surface_pressure"] - cells["surface_pressure"])
            face = Wall(triangles_of(result.surface)).nearest(cells["position"])[0]
            doubt = result.surface["surface_pressure_spread"][face]
            low, high = np.quantile(doubt, [0.5, 0.9])
            doubts.append([spearmanr(doubt, wrong)[0], wrong[doubt > high].mean() / wrong[doubt < low].mean()])
        for chosen in itertools.combinations(range(len(errors)), len(setup.calibration)):
            reach = [half_width(column, LEVEL) for column in np.take(errors, chosen, axis=0).T]
            all_ways += [[error, reach] for error in np.delete(errors, chosen, axis=0)]
    true = [[store.facts(name).forces[force] for force in FORCES] for name in store.names()]
    spread = np.ptp(np.percentile(true, [5, 95], axis=0), axis=0)
    for label, rows in {"as run": as_run, "all ways": all_ways}.items():
        error, reach = np.transpose(rows, (1, 0, 2))
        held, width = np.mean(error <= reach, axis=0).round(3), (2 * reach.mean(axis=0) / spread).round(2)
        print(f"RESULT {which}, {label}: {held} of drag and lift held; width over the designs' spread {width}")
    print(f"RESULT {which}: spread against error: rank correlation, and top tenth over lower half", np.mean(doubts, 0))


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
