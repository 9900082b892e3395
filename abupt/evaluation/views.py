"""What a picture of one case shows. The cost follows the picture's size, not the mesh's."""

import numpy as np

from abupt.evaluation.scoring import encode_case, open_case
from abupt.network import Network
from abupt.prediction.facets import stored_surface
from data_pipelines.body import Wall
from data_pipelines.store import Store
from data_pipelines.triangles import bounding_box, length, unit

PIXELS = 420  # across a picture of the surface
WING_STATIONS = (0.15, 0.5, 0.95)  # of the half-span
SLAB_SHARE, SLAB_POINTS = 0.06, (100, 40_000)  # of the volume points near the body, that stand in for a slice


class CaseView:
    """Each method gives the true values first, and the predicted ones second."""

    def __init__(self, network: Network, store: Store, name: str) -> None:
        self.case = open_case(network, store, name)
        self.flow = encode_case(network, self.case)
        self.wall = Wall(stored_surface(store, name, "wall"))
        self.cell = store.tables(name, ["wall_faces"])["wall_faces"]["cell"]
        self.box = self.wall.box
        length, width, _ = np.ptp(self.box, axis=0)
        self.is_wing = self.case.facts.ground is None and width > 0.6 * length

    def station(self, share: float) -> float:
        """The y at a share of the half-span, just off the plane of symmetry, where vertices tend to lie."""
        low, high = self.box[:, 1]
        middle = 0.0 if low >= -1e-3 * high and self.is_wing else (low + high) / 2
        return middle + (share + 1e-4) * (high - middle)

    def surface_pressure(self) -> np.ndarray:
        """(2, rows, columns): a wing from above, or a car from the front left. NaN where the view misses it."""
        look = unit(np.array([1e-3, 0, -1] if self.is_wing else [0.55, 1, -0.45]))
        right = unit(np.cross(look, [-1, 0, 0] if self.is_wing else [0, 0, 1]))
        camera = np.array([right, np.cross(right, look), look])
        low, high = bounding_box(self.wall.surface.vertices @ camera.T)
        step = (high - low)[:2].max() / PIXELS
        across, up = np.meshgrid(*(np.arange(low[i] - 4 * step, high[i] + 4 * step, step) for i in (0, 1)))
        origins = np.stack([across, up, np.full_like(up, low[2] - step)], axis=-1).reshape(-1, 3) @ camera
        face = self.wall.first_hit(origins, look)[0].reshape(up.shape)
        seen, pixel = np.unique_inverse(self.cell[face[face >= 0]])
        pictures = np.full((2, *face.shape), np.nan)
        pictures[:, face >= 0] = self._compare("surface", "surface_pressure", seen)[:, pixel]
        return pictures

    def section(self, y: float) -> tuple[np.ndarray, np.ndarray]:
        """Where the plane at `y` cuts the wall, as (n, 2, 2) segments in x and z, and the face of each."""
        surface = self.wall.surface
        beyond = (surface.vertices[:, 1] > y)[surface.faces]
        face = np.flatnonzero(beyond.any(axis=1) & ~beyond.all(axis=1))
        crosses = beyond[face] != np.roll(beyond[face], -1, axis=1)
        start, end = (surface.vertices[np.roll(surface.faces[face], -i, axis=1)[crosses]] for i in (0, 1))
        cut = start + (end - start) * ((y - start[:, 1]) / (end - start)[:, 1])[:, None]
        return cut[:, ::2].reshape(-1, 2, 2), face

    def pressure_profile(self, y: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Along the section at `y`: the share of its chord, Cp as (2, n), and whether the wall faces up."""
        segments, face = self.section(y)
        order = np.argsort(segments[:, :, 0].mean(axis=1))
        x, face = segments[order, :, 0], face[order]
        cp = self._compare("surface", "surface_pressure", self.cell[face]) / self.case.facts.freestream.dynamic_pressure
        chord = (x.mean(axis=1) - x.min()) / np.ptp(x) if len(x) else np.zeros(0)
        return chord, cp, self.case.tables["surface"]["normal"][self.cell[face], 2] > 0

    def speed_slice(self, y: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The x and z of the volume points nearest the plane at `y`, their speeds as (2, n), and the window."""
        outline = self.section(y)[0].reshape(-1, 2)
        window = bounding_box(outline) if len(outline) else self.box[:, ::2].copy()
        window += np.ptp(window[:, 0]) * np.array([[-0.25, -0.25], [0.6, 0.3]])
        if self.case.facts.ground is not None:
            window[0, 1] = self.case.facts.ground
        position, distance = (self.case.tables["volume"][column] for column in ("position", "distance"))
        reach = 0.5 * np.ptp(window, axis=0)
        near = np.flatnonzero(((position[:, ::2] > window[0] - reach) & (position[:, ::2] < window[1] + reach)).all(1))
        # The slab thickens away from the wall, where points are sparse and the flow is smooth.
        remoteness = np.abs(position[near, 1] - y) / np.sqrt(distance[near] + 0.3 * reach[0])
        rows = near[np.argsort(remoteness)[: int(np.clip(SLAB_SHARE * len(near), *SLAB_POINTS))]]
        return position[rows, ::2], length(self._compare("volume", "velocity", rows)), window

    def _compare(self, branch: str, field: str, rows: np.ndarray) -> np.ndarray:
        points = {name: column[rows] for name, column in self.case.tables[branch].items()}
        return np.stack([points[field], self.flow.fields(branch, points)[field]])
