"""Stand-in cases of any size. Speed depends on how many values there are, not on what they mean."""

from pathlib import Path

import numpy as np

from data_pipelines.case import Case, Facts, Freestream
from data_pipelines.store import Store
from data_pipelines.triangles import Triangles, unit

RADII = np.array([2.3, 1.0, 0.8])  # an ellipsoid the size of a car
NAME = "ellipsoid"


def ellipsoid(side: int = 448) -> Triangles:
    """With `side` squared vertices: by default the 200,000 of the report's geometry files."""
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, side), np.linspace(0, np.pi, side))
    vertices = np.stack([np.cos(around) * np.sin(down), np.sin(around) * np.sin(down), np.cos(down)], -1).round(12)
    first = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = np.add(first, [0, side, 1, 1, side, side + 1]).reshape(-1, 3)
    return Triangles(RADII * vertices.reshape(-1, 3), faces)


def stl_of(surface: Triangles) -> bytes:
    facets = np.zeros(len(surface.faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    facets["corners"] = surface.vertices[surface.faces]
    return bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes()


def points_about(count: int) -> np.ndarray:
    """In no order, and crowded towards the ellipsoid as a CFD mesh's are: from 0.1 mm to 10 m away."""
    rng = np.random.default_rng(0)
    return unit(rng.normal(size=(count, 3))) * (RADII + 10 ** rng.uniform(-4, 1, (count, 1)))


def stand_in_store(path: Path, surface_points: int, volume_points: int) -> Store:
    rng = np.random.default_rng(0)

    def random(*shape: int) -> np.ndarray:
        return rng.random(shape, np.float32) * 2 - 1

    def on_body(count: int) -> dict[str, np.ndarray]:
        normal = unit(random(count, 3))
        return {"position": RADII * normal, "normal": normal, "area": abs(random(count)), "phase": abs(random(count))}

    n, m = surface_points, volume_points
    volume = {"position": 20 * random(m, 3), "direction": unit(random(m, 3)), "distance": abs(random(m))}
    tables = {
        "surface": on_body(n) | {"surface_pressure": random(n), "wall_shear": random(n, 3)},
        "volume": volume | {"volume_pressure": random(m), "velocity": random(m, 3)},
        "geometry": on_body(131_072),
        "design_vertices": {"position": np.diag(RADII)},
        "design_faces": {"corners": np.array([[0, 1, 2]])},
    }
    moment = [[0.0, 1 / 3]]
    facts = Facts(
        name=NAME,
        parameters={"alpha": 2.0},
        freestream=Freestream(speed=1.0, density=2.0, pressure=0.0, alpha=2.0),
        reference_area=1.0,
        ground=None,
        body=[(-RADII).tolist(), RADII.tolist()],
        domain=[[-40.0, -20.0, -20.0], [80.0, 20.0, 20.0]],
        moments={
            "surface": {"surface_pressure": moment, "wall_shear": 3 * moment},
            "volume": {"volume_pressure": moment, "velocity": 3 * moment},
        },
        forces={"drag": 1.0, "lift": 1.0},
        solver_forces={},
    )
    store = Store(path)
    store.write(Case(facts, tables))
    return store
