"""Made-up cases in the SHIFT layouts: ellipsoids with smooth fields, whose forces are known in closed form."""

import json
from pathlib import Path

import numpy as np
import pyvista as pv

SHARED = Path(__file__).parents[2] / "shared" / "data"
SPEED, DENSITY, PRESSURE = 30.0, 1.225, 101325.0
Q = DENSITY * SPEED**2 / 2
GRADIENT = np.array([-0.4 * Q, 0, -0.2 * Q])  # of the pressure, so that its force is minus this times the volume
SHEAR = np.array([0.01 * Q, 0, 0])

# A model and a run so small that they train in a second.
TINY = [
    "experiment=cpu",
    "model.dim=24",
    "model.heads=2",
    "model.blocks=gcs",
    "points.anchors=16",
    "points.queries=32",
    "trainer.max_steps=6",
    "trainer.validations=2",
    "trainer.device=cpu",
    "report=false",
]


def ellipsoid(number, resolution=16):
    radii = np.array([2.0, 1.0, 0.7]) * np.random.default_rng(number).uniform(0.85, 1.15, 3)
    return pv.Sphere(radius=1, theta_resolution=resolution, phi_resolution=resolution).scale(radii)


def _flow(number, alpha):
    """The body, its surface fields, volume points with their fields, and the drag and lift."""
    body = ellipsoid(number)
    gradient = GRADIENT * [1, 1, 1 + alpha]
    surface = PRESSURE + body.cell_centers().points @ gradient, np.tile(SHEAR, (body.n_cells, 1))
    stretch = np.exp(np.random.default_rng(number).uniform(0.01, 2, (body.n_points, 1)))
    points = body.points * stretch
    volume = PRESSURE + points @ gradient / stretch[:, 0] ** 3, SPEED * (1 - stretch**-3) * [1, 0, np.radians(alpha)]
    x, _, z = SHEAR * body.area - gradient * body.volume
    cos, sin = np.cos(np.radians(alpha)), np.sin(np.radians(alpha))
    return body, surface, points, volume, {"drag": x * cos + z * sin, "lift": z * cos - x * sin}


def _write_meshes(folder, body, surface, points, volume, design):
    folder.mkdir(parents=True)
    body.clear_data()
    body.save(folder / design)
    body.cell_data.update(surface)
    body.save(folder / "merged_surfaces.vtp")
    cloud = pv.UnstructuredGrid()
    cloud.points = points
    cloud.point_data.update(volume)
    cloud.save(folder / "merged_volumes.vtu")


def write_wing(root, number, mach=0.85):
    folder = root / "OnShape_luminary_crm_version001" / f"sample_{number:06d}"
    alpha = number * 1.7 % 4
    body, surface, points, volume, forces = _flow(number, alpha)
    surface = dict(zip(["Pressure (Pa)", "Wall Shear Stress (N/m²)"], surface, strict=True))
    volume = dict(zip(["Pressure (Pa)", "Velocity (m/s)"], volume, strict=True))
    _write_meshes(folder, body, surface, points, volume, "merged_surfaces_onshape_200k.stl")
    parameters = {"mach": mach, "alpha": alpha, "air_density": DENSITY, "stream_velocity": SPEED, "pressure": PRESSURE}
    (folder / "params.json").write_text(json.dumps(parameters | {"S_ref": 2.0, "mac_region": "outer"}))
    (folder / "forces.json").write_text(json.dumps(forces))
    return folder


def write_suv(root, number, family="estate"):
    folder = root / f"AeroSUV_full_scale_{family}_transient" / f"run_{number:05d}"
    body, (pressure, shear), points, (volume_pressure, velocity), forces = _flow(number, 0)
    surface = {"pressure": 0 * pressure, "pressure_average": pressure, "wall_shear_stress_average": shear}
    volume = {"pressure_average": volume_pressure, "velocity_average": velocity}
    _write_meshes(folder, body, surface, points, volume, "merged_surfaces.stl")
    for name, force in forces.items():  # the first quarter of a history is the start-up
        rows = [f"{step},{value}" for step, value in enumerate([1e5, force, force, force])]
        (folder / f"{name.upper()}.csv").write_text("\n".join([f"Time step,{name}", *rows]))
    return folder
