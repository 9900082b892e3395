"""NVIDIA's DoMINO and GeoTransolver, trained on a store for a fixed CPU time and scored with our metrics.

Run it from the project's folder, in an environment with nvidia-physicsnemo 2.3 (Python 3.14), pyarrow and SciPy:

    OMP_NUM_THREADS=1 python -m tests.benchmarks.physicsnemo_peers domino STORE
    OMP_NUM_THREADS=1 python -m tests.benchmarks.physicsnemo_peers geotransolver STORE

It searches the learning rate on the validation split, then trains with each seed and scores the test split.
The models see the geometry and the free stream, angle of attack included, and train in float32.
Preparing a case and scoring are not on the clock.

Both keep their recipe's optimiser. Unlike in the recipes, which run for days on GPUs, the rate falls to zero as the
time runs out, and the loss is the mean absolute error of standardised fields, which is what gets scored.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
import torch
from physicsnemo.nn.module import ball_query
from scipy.spatial import KDTree

from abupt.evaluation.metrics import UNITS, Score, field_errors, summarize
from data_pipelines.case import Case
from data_pipelines.files import read_json
from data_pipelines.forces import drag_and_lift
from data_pipelines.store import Store
from tests.benchmarks.physicsnemo_domino import DominoPeer
from tests.benchmarks.physicsnemo_geotransolver import GeoTransolverPeer

PEERS = {"domino": DominoPeer, "geotransolver": GeoTransolverPeer}
FIELDS = {"surface": ("surface_pressure", "wall_shear"), "volume": ("volume_pressure", "velocity")}
TABLES = [*FIELDS, "geometry", "design_vertices", "design_faces"]
WARMUP = 0.05  # share of the time
MOST_RATES = 8


class Data:
    """A store's splits, and the statistics of its training cases."""

    def __init__(self, path):
        store, splits = Store(path), read_json(path / "splits.json")
        self.splits = {"train": [], "validation": [], "test": []}
        for name in store.names():
            self.splits[splits[name]].append(Case(store.facts(name), store.tables(name, TABLES)))
        train = self.splits["train"]
        corners = np.concatenate([case.facts.body for case in train])
        self.box = corners.min(axis=0), corners.max(axis=0)
        streams = np.array([case.facts.freestream for case in train])
        self.streams = streams.mean(axis=0), np.where(np.ptp(streams, axis=0), streams.std(axis=0), np.inf)
        self.moments = {}
        for branch in FIELDS:
            values = np.concatenate([coefficients(case, branch) for case in train])
            self.moments[branch] = values.mean(axis=0), values.std(axis=0)

    def stream(self, case):
        """The free stream, standardised. What no training case varies is 0."""
        mean, deviation = self.streams
        return (np.array(case.facts.freestream) - mean) / deviation

    def targets(self, case, branch):
        mean, deviation = self.moments[branch]
        return torch.tensor((coefficients(case, branch) - mean) / deviation, dtype=torch.float32)

    def restore(self, case, branch, outputs):
        mean, deviation = self.moments[branch]
        values = (outputs.numpy() * deviation + mean) * units(case, branch)
        return dict(zip(FIELDS[branch], (values[:, 0], values[:, 1:]), strict=True))


def units(case, branch):
    stream = case.facts.freestream
    return np.array([stream.dynamic_pressure] + 3 * [stream.speed if branch == "volume" else stream.dynamic_pressure])


def coefficients(case, branch):
    return np.column_stack([case.tables[branch][field] for field in FIELDS[branch]]) / units(case, branch)


def radius_search(points, queries, radius, most, return_points):
    """What PhysicsNeMo's `torch` search returns, in less time. Its default search is made for a GPU."""
    tree = KDTree(points[0], balanced_tree=False)
    distances, found = tree.query(queries[0], range(1, most + 1), distance_upper_bound=radius)
    inside = torch.from_numpy(np.isfinite(distances))
    found = torch.from_numpy(found) * inside
    return found[None], (points[0, found] * inside[..., None])[None]


def train(peer, data, rate, seconds):
    """One case a step, until the steps have used `seconds` of CPU time. Returns their number."""
    cases, prepared, optimizers = data.splits["train"], {}, peer.optimizers()
    order = itertools.chain.from_iterable(torch.randperm(len(cases)).tolist() for _ in itertools.count())
    steps, spent = 0, 0.0
    while spent < seconds:
        if (index := next(order)) not in prepared:
            case = cases[index]
            prepared[index] = peer.prepare(case, data.stream(case)), [data.targets(case, branch) for branch in FIELDS]
        inputs, targets = prepared[index]
        start, done = time.process_time(), spent / seconds
        rows = [torch.randperm(len(target))[: peer.size.points] for target in targets]
        errors = [out - target[some] for out, target, some in zip(peer(inputs, *rows), targets, rows, strict=True)]
        sum(error.abs().mean() for error in errors).backward()
        if peer.clip:
            torch.nn.utils.clip_grad_norm_(peer.model.parameters(), peer.clip, foreach=True)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate * min(0.01 + done / WARMUP, (1 - done) / (1 - WARMUP))
            optimizer.step()
            optimizer.zero_grad()
        steps, spent = steps + 1, spent + time.process_time() - start
    return steps


@torch.no_grad()
def score(peer, data, case):
    """At every surface cell and every stored volume point."""
    inputs, counts = peer.prepare(case, data.stream(case)), [len(case.tables[branch]["position"]) for branch in FIELDS]
    chunk = peer.chunk or max(counts)
    starts = range(0, max(counts), chunk)
    chunks = [peer(inputs, *(torch.arange(start, start + chunk) % count for count in counts)) for start in starts]
    predicted, errors = {}, {}
    for branch, count, outputs in zip(FIELDS, counts, zip(*chunks, strict=True), strict=True):
        predicted |= data.restore(case, branch, torch.cat(outputs)[:count])
        errors |= {field: field_errors(case.tables[branch][field], predicted[field]) for field in FIELDS[branch]}
    return Score(case.facts, errors, drag_and_lift(case.tables["surface"] | predicted, case.facts.freestream.alpha))


def run(kind, size, data, rate, seed, seconds, split):
    """The steps taken, each field's mean absolute error, and the median error of drag in per cent."""
    torch.manual_seed(seed)
    peer = kind(size, data.box)
    steps = train(peer, data, rate, seconds)
    peer.model.eval()
    summary = summarize([score(peer, data, case) for case in data.splits[split]])
    errors = [summary["fields"][field]["mae"] for field in UNITS]
    figures = np.array([steps, *errors, summary["forces"]["drag"]["median_rel_error"]], float)
    figures[-1] *= 100
    print_row([split, f"{seconds:g}", f"{rate:g}", seed], figures)
    return figures


def search(rates, validate):
    """The rate with the least product of the four errors. While that is at an end, the range grows by a factor of 2."""
    errors = {}
    while rates and len(errors) < MOST_RATES:
        errors |= {rate: np.nan_to_num(validate(rate)[1:-1].prod(), nan=np.inf) for rate in rates}
        best = min(errors, key=errors.get)
        rates = [best / 2] if best == min(errors) else [best * 2] if best == max(errors) else []
    return best


def print_row(labels, figures=()):
    print("|", " | ".join([*map(str, labels), *(f"{figure:.5g}" for figure in figures)]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("store", type=Path, help="a folder written by abupt prepare")
    parser.add_argument("--size", choices=["small", "documented"], default="small")
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time in the training steps of a run")
    parser.add_argument("--search-seconds", type=float, default=60, help="likewise, for each rate that is tried")
    parser.add_argument("--rates", type=float, nargs="+", default=[3e-3, 6e-3, 1.2e-2], help="one: no search")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--split", choices=["test", "validation"], default="test", help="where the seeds are scored")
    options = parser.parse_args()
    if not (options.store / "splits.json").is_file():
        parser.error(f"{options.store} has no splits.json. Give a store written by abupt prepare.")

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    ball_query.radius_search = radius_search
    kind, data = PEERS[options.peer], Data(options.store)
    size = kind.sizes[options.size]
    parameters = sum(parameter.numel() for parameter in kind(size, data.box).model.parameters())
    print(f"{options.peer}, {options.size}, {parameters:,} parameters, on {options.store.name}\n")
    fields = [f"{field}, {unit}" for field, unit in UNITS.items()]
    print_row(header := ["split", "seconds", "rate", "seed", "steps", *fields, "drag, %"])
    print_row(["---"] * len(header))

    rate, *others = options.rates
    if others:
        rate = search(options.rates, lambda rate: run(kind, size, data, rate, 0, options.search_seconds, "validation"))
    runs = [run(kind, size, data, rate, seed, options.seconds, options.split) for seed in options.seeds]
    for name, statistic in (("median", np.median), ("least", np.min), ("greatest", np.max)):
        print_row([options.split, f"{options.seconds:g}", f"{rate:g}", name], statistic(runs, axis=0))


if __name__ == "__main__":
    main()
