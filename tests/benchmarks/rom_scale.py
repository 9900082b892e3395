"""The reduced-order model at the paper's size: python tests/benchmarks/rom_scale.py FOLDER

FOLDER needs 10 GB. The snapshots in it are made once, and kept for the next run.
"""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import abupt.rom
from abupt.cli import configure
from abupt.rom.regressor import Regressor
from abupt.rom.settings import Fit
from data_pipelines.tables import write_table

POINTS = 4_463_607
ANGLES = range(0, 181, 2)


def make_snapshots(folder):
    """A sharp wake that sweeps past the points. Hardly a mode of it can be dropped, which is the slowest case."""
    random = np.random.default_rng(0)
    bearing, strength = random.random((2, POINTS, 3), np.float32)
    for angle in ANGLES:
        wake = strength / (1 + ((200 * bearing - 10 - angle) / 3) ** 2)
        wind = np.float32([np.cos(np.radians(angle)), np.sin(np.radians(angle)), 0.1])
        np.save(folder / f"{angle}.npy", 20 * wind - 10 * wake)
    write_table(folder / "cases.csv", [{"file": f"{angle}.npy", "angle": angle} for angle in ANGLES])


def time_fit(folder, *settings):
    start = time.perf_counter()
    command = [sys.executable, "-m", "abupt.rom.fit", f"cases={folder}/cases.csv", f"output={folder}/rom", *settings]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0
    seconds, processor = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"fit {' '.join(settings)}: {seconds:.1f} s ({processor:.1f} core-s), {usage.ru_maxrss / 1e6:.2f} GB at peak")


def time_calls(label, call, repeats):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    print(f"{label}: first {seconds[0]:.3g} s, median {statistics.median(seconds):.3g} s", flush=True)


def time_predictions(folder):
    rom = abupt.rom.load(folder / "rom")
    time_calls(f"one component, {rom.counts[0]} modes", lambda: rom.predict(angle=57, component=0), 11)
    time_calls("three components", lambda: rom.predict(angle=57), 5)
    probes = rom.at_indices(range(0, POINTS, POINTS // 100))
    time_calls("100 probes", lambda: probes.predict(angle=57), 101)
    return rom


def time_networks(rom):
    """One component, as in the paper's table 3."""
    paper = configure("rom.fit", Fit, ["cases=unused"]).network
    data = rom.space, rom.regressor.x, rom.pod.coefficients[:, :1], np.array([len(ANGLES)])
    time_calls("one network", lambda: Regressor.fit("network", *data, paper), 3)
    time_calls("91 networks", lambda: Regressor.fit("network", *data, replace(paper, formulation="per_mode")), 1)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "cases.csv").exists():
        make_snapshots(folder)
    print(f"{os.process_cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
    time_fit(folder)
    time_networks(time_predictions(folder))
