"""Physics that a converted case must obey. Each check catches a wrong setting that would otherwise train."""

from pathlib import Path

import numpy as np

from data_pipelines.case import Freestream, Table
from data_pipelines.errors import require
from data_pipelines.forces import wind_axes
from data_pipelines.triangles import length


def check_forces(path: Path, ours: dict[str, float], solver: dict[str, float], tolerance: float) -> None:
    for name, error in force_errors(ours, solver).items():
        require(
            error <= tolerance,
            f"{path}: the surface fields give a {name} of {ours[name]:.5g} N, but the solver reports "
            f"{solver[name]:.5g} N. Check the arrays, their units and signs, the patches, and dataset.freestream; "
            "if the report is of another mesh or time, raise dataset.force_tolerance or set dataset.forces=null.",
        )


def check_surface(path: Path, surface: Table, stream: Freestream) -> None:
    low, high = (float(extreme(surface["surface_pressure"])) / stream.dynamic_pressure for extreme in (np.min, np.max))
    require(
        low < 1.5 and -1.5 < high < 20,
        f"{path}: the pressure coefficient comes out between {low:.3g} and {high:.3g}, but it peaks near 1 on a body. "
        "Check dataset.freestream, and whether the pressure is absolute, kinematic or a coefficient.",
    )
    if "wall_shear" in surface:
        area, shear = surface["area"], surface["wall_shear"]
        require(
            area @ shear @ wind_axes(stream.alpha)[0] >= -0.2 * (area @ length(shear)),
            f"{path}: the shear pulls the body upstream. Check its on_fluid setting, and dataset.frame.flow.",
        )


def check_volume(path: Path, volume: Table, domain: np.ndarray, wall: np.ndarray, stream: Freestream) -> None:
    require(
        np.abs(domain - wall).max() > 0.01 * np.ptp(wall, axis=0).max(),
        f"{path} reaches no further than the surface, which must therefore include the far field. "
        "Export the body's patches apart, or name them in dataset.surface.patches.",
    )
    if "velocity" in volume:
        fastest = float(np.abs(volume["velocity"]).max())
        require(
            0.3 < fastest / stream.speed < 10,
            f"{path}: the velocity reaches {fastest:.3g} m/s, in a free stream of {stream.speed:.3g} m/s. "
            "Check dataset.freestream.speed, and whether the velocity is a coefficient.",
        )


def check_overlap(path: Path, design: np.ndarray, wall: np.ndarray) -> None:
    require(
        np.abs(design - wall).max() < 0.1 * np.ptp(wall, axis=0).max(),
        f"{path} spans {design.round(3).tolist()}, but the CFD surface spans {wall.round(3).tolist()}. "
        "Export both in the same frame and units, or set dataset.geometry=null.",
    )


def force_errors(ours: dict[str, float], solver: dict[str, float]) -> dict[str, float]:
    """Relative differences. A lift near zero is judged against the drag."""
    return {
        name: abs(ours[name] - reported) / (max(abs(reported), abs(solver.get("drag", 0))) or 1)
        for name, reported in solver.items()
    }
