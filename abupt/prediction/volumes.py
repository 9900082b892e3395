"""The volume files of a result: a grid, slices, and the user's own points or mesh."""

from pathlib import Path

import numpy as np
import pyvista as pv

from abupt.prediction.result import Result
from abupt.prediction.settings import VolumeConfig
from abupt.prediction.streaming import write_cloud, write_grid
from data_pipelines.errors import InputError, require
from data_pipelines.files import atomic
from data_pipelines.meshes import read_mesh
from data_pipelines.tables import read_table
from data_pipelines.triangles import bounding_box


def read_points(path: Path) -> np.ndarray | pv.DataSet:
    """A .npy of shape (n, 3), a CSV with the columns x, y and z, or any mesh."""
    if path.suffix.lower() == ".csv":
        table = read_table(path, "x")
        return np.transpose([table.numbers(axis) for axis in "xyz"])
    if path.suffix.lower() != ".npy":
        mesh = read_mesh(path)
        return mesh if isinstance(mesh, pv.PolyData) else mesh.cast_to_unstructured_grid()
    try:
        points = np.load(path, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is not an array of numbers ({error}). Save it with numpy.save.") from None
    require(points.shape[1:] == (3,) and len(points), f"{path} has the shape {points.shape}. Save it as (n, 3).")
    return points


def write_volumes(result: Result, config: VolumeConfig, points: np.ndarray | pv.DataSet | None, stem: Path) -> None:
    box = np.reshape(config.box, (3, 2)).T if config.box else _surroundings(result)
    if config.grid:
        write_grid(Path(f"{stem}_grid.vti"), box, config.grid, result.volume)
    for axis, places in config.slices.items():
        for place in places:
            plane = box.copy()
            plane[:, "xyz".index(axis)] = place
            sides = np.ptp(plane, axis=0)
            shape = np.ceil(sides / sides.max() * (config.resolution - 1)).astype(int) + 1
            write_grid(Path(f"{stem}_slice_{axis}{place}.vti"), plane, shape.tolist(), result.volume)
    if isinstance(points, np.ndarray):
        write_cloud(Path(f"{stem}_points.vtp"), points, result.volume)
    elif points is not None:
        mesh = points.copy(deep=False)
        for name, values in result.volume(mesh.points).items():
            mesh.point_data[name] = values
        with atomic(Path(f"{stem}_points.{'vtp' if isinstance(mesh, pv.PolyData) else 'vtu'}")) as draft:
            mesh.save(draft)


def _surroundings(result: Result) -> np.ndarray:
    """The body, its neighbourhood and its near wake, above any floor."""
    body = result.design.body
    box = body.box + np.ptp(body.box[:, 0]) * np.array([[-0.3, -0.3, -0.3], [1, 0.3, 0.3]])
    if body.ground is not None:
        box[0, 2] = body.ground
    return bounding_box(result.design.frame.points_out(box))
