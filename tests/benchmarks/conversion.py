"""Time and memory of converting one case, beside pyvista reading the same arrays.

    python -m tests.benchmarks.conversion [MILLIONS_OF_POINTS ...]

The cases have SHIFT-SUV's layout. A fine surface has its proportions too: a quad for every 20 volume points, and an STL
of the same faces. Each figure comes from a fresh process, without its imports, with the files in the page cache.
The wall distance is found for one point in 50, and its time scaled up.
"""

import importlib
import itertools
import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pyvista as pv

from abupt.cli import configure
from abupt.prepare import PrepareConfig
from abupt.timing.cases import ellipsoid
from data_pipelines.body import Body, Wall
from data_pipelines.prepare import prepare

KINDS = [
    (surface, volume)
    for surface in ("coarse", "fine")
    for volume in ("hexahedra, zlib", "hexahedra, raw", "bare points, raw")
]
EVERY = 50
RADII = np.array([2.3, 1.0, 0.8], np.float32)


def shell(around, layers):
    """A structured mesh round an ellipsoid, growing away from it."""
    polar = np.linspace(0.01, np.pi - 0.01, around, dtype=np.float32)[:, None, None]
    azimuth = np.linspace(0, 2 * np.pi, around, dtype=np.float32)[None, :, None]
    reach = np.geomspace(1, 20, layers, dtype=np.float32)[None, None, :]
    directions = np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar) + 0 * azimuth
    return pv.StructuredGrid(*(radius * reach * axis for radius, axis in zip(RADII, directions, strict=True)))


def save(mesh, path, compression):
    writer = pv.XMLUnstructuredGridWriter if path.suffix == ".vtu" else pv.XMLPolyDataWriter
    writer = writer(path, mesh).writer
    writer.SetDataModeToAppended()
    writer.EncodeAppendedDataOff()
    writer.SetCompressorType(1 if compression else 0)
    writer.SetCompressionLevel(1)
    writer.Write()


def write_case(folder, points, fineness, kind):
    folder.mkdir(parents=True)
    around, rng = round((points / 20) ** 0.5), np.random.default_rng(0)
    surface = shell(around if fineness == "fine" else 100, 1).extract_surface(
        algorithm="dataset_surface", pass_pointid=False, pass_cellid=False
    )
    surface.triangulate().save(folder / "merged_surfaces.stl")
    surface.cell_data["pressure_average"] = 101325 + 100 * rng.standard_normal(surface.n_cells, np.float32)
    surface.cell_data["wall_shear_stress_average"] = rng.random((surface.n_cells, 3), np.float32)
    save(surface, folder / "merged_surfaces.vtp", "zlib" in kind)
    grid = shell(around, 20)
    if kind.startswith("bare"):
        volume = pv.UnstructuredGrid()
        volume.points = grid.points
    else:
        volume = grid.cast_to_unstructured_grid()
    volume.point_data["pressure_average"] = 101325 + 100 * rng.standard_normal(volume.n_points, np.float32)
    volume.point_data["velocity_average"] = 30 * rng.random((volume.n_points, 3), np.float32)
    save(volume, folder / "merged_volumes.vtu", "zlib" in kind)


def peak_megabytes():
    """Linux's own high-water mark: getrusage would carry over that of the parent."""
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def import_readers(folder):
    for file in folder.rglob("merged_*"):
        pv.get_reader(file)


def read_with_pyvista(folder):
    import_readers(folder)
    start = time.process_time()
    meshes = [pv.read(file) for file in sorted(folder.iterdir())]  # the files hold only the arrays that are used
    return time.process_time() - start, sum(mesh.actual_memory_size for mesh in meshes) * 1024 / 1e6


def convert_case(root):
    settings = ["dataset=shift_suv", f"dataset.source={root}", f"dataset.store={root / 'store'}", "dataset.forces=null"]
    spec, spent = configure("prepare", PrepareConfig, settings).dataset, {}

    def locate(wall, points, whole=Wall.locate):
        start = time.process_time()
        wall.nearest(points[:1])  # builds the tree
        built = time.process_time()
        table = whole(wall, points[::EVERY].copy())
        spent["estimate"] = built - start + EVERY * (time.process_time() - built)
        table = {name: column.repeat(EVERY, axis=0)[: len(points)] for name, column in table.items()}
        spent["locate"] = time.process_time() - start
        return table

    Body(ellipsoid(9)).sample(10)  # loads the compiled loops
    Wall.locate = locate
    importlib.import_module("data_pipelines.convert")
    import_readers(root)
    before, start = psutil.Process().memory_info().rss / 1e6, time.process_time()
    prepare(spec, quiet=True)
    return time.process_time() - start - spent["locate"], spent["estimate"], peak_megabytes() - before


def afresh(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(millions):
    print(f"CPU seconds and MB; load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores\n")
    print("| points | surface | volume | pyvista | conversion | ratio | wall distance | data read | peak | ratio |")
    print("|---" * 10 + "|")
    for count, (fineness, kind) in itertools.product(millions, KINDS):
        with tempfile.TemporaryDirectory() as root:
            folder = Path(root, "AeroSUV_full_scale_estate_transient", "run_00001")
            afresh(write_case, folder, count * 10**6, fineness, kind)
            reading, size = afresh(read_with_pyvista, folder)
            seconds, distance, peak = afresh(convert_case, Path(root))
        times = f"{reading:.2f} | {seconds:.2f} | {seconds / reading:.2f} | {distance:.0f}"
        print(
            f"| {count:g} M | {fineness} | {kind} | {times} | {size:.0f} | {peak:.0f} | {peak / size:.2f} |", flush=True
        )


if __name__ == "__main__":
    main([float(count) for count in sys.argv[1:]] or [2, 20])
