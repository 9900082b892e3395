"""Forces from surface fields: equations 1 to 4 of the AB-UPT report, summed in float64."""

import numpy as np

from data_pipelines.case import Table


def cell_forces(surface: Table) -> dict[str, np.ndarray]:
    """The pressure and friction forces on each cell, (n, 3). A field that is absent contributes nothing."""
    area = surface["area"].astype(np.float64)[:, None]
    pressure = surface.get("surface_pressure", np.zeros(1))[:, None]
    return {"pressure": -pressure * area * surface["normal"], "friction": area * surface.get("wall_shear", np.zeros(3))}


def wind_axes(alpha: float) -> np.ndarray:
    """The directions of drag, side force and lift, as rows, for a stream tilted by `alpha` degrees."""
    cos, sin = np.cos(np.radians(alpha)), np.sin(np.radians(alpha))
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])


def drag_and_lift(surface: Table, alpha: float) -> dict[str, float]:
    drag, _, lift = wind_axes(alpha) @ sum(part.sum(axis=0) for part in cell_forces(surface).values())
    return {"drag": float(drag), "lift": float(lift)}
