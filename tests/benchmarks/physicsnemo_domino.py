"""PhysicsNeMo's DoMINO, for `physicsnemo_peers`.

After examples/cfd/external_aerodynamics/domino in NVIDIA/physicsnemo: one model for the surface and the volume.
As there, it is told the areas of the CFD surface's cells. Unlike there, cells are drawn evenly, as they are scored,
and the model encodes the free stream, since a wing's angle of attack varies.
"""

import copy
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from physicsnemo.models.domino import DoMINO
from physicsnemo.models.domino.config import DEFAULT_MODEL_PARAMS
from physicsnemo.nn.functional import signed_distance_field
from scipy.spatial import KDTree

BOXES = {"surface": 1.2, "volume": 2.4}  # the sides of each grid, in those of the box that holds every body
DISTANCE_SCALES = [0.04, 0.002, 0.0001]  # the recipe has the first; the others resolve the boundary layer


@dataclass(frozen=True)
class Size:
    """The recipe's, but for the numbers of points: it draws 8,192, and 300,000 of the geometry."""

    grid: tuple = (128, 64, 64)
    width: int = 512
    stream_width: int = 512
    filters: int = 8
    encoding: str = "both"  # of the geometry: from its points ("stl"), from its signed distance ("sdf"), or both
    surface_stencil: int = 7
    volume_stencil: int = 10
    # Ball queries, each a radius and its neighbours: from the grid to the geometry, and from a point to the grid.
    surface_balls: tuple = ((0.01, 8), (0.05, 16), (1.0, 128))
    volume_balls: tuple = ((0.1, 32), (0.5, 64), (1.0, 128), (2.5, 256))
    surface_local: tuple = ((0.05, 32), (0.25, 128))
    volume_local: tuple = ((0.1, 64), (0.25, 128))
    points: int = 256  # of each branch, in a step
    geometry: int = 4096


class DominoPeer:
    sizes: ClassVar = {
        "documented": Size(),
        "small": Size(
            grid=(8, 8, 8),
            width=64,
            stream_width=16,
            filters=2,
            encoding="sdf",
            surface_stencil=1,
            volume_stencil=1,
            surface_balls=((0.2, 8),),
            volume_balls=((0.2, 8),),
            surface_local=((0.4, 8),),
            volume_local=((0.4, 8),),
            geometry=1024,
        ),
    }
    clip = 2.0
    chunk = None  # points do not affect each other, so a case is scored in one pass

    def __init__(self, size, box):
        self.size, self.centre = size, (box[0] + box[1]) / 2
        self.halves = {branch: ratio * (box[1] - box[0]) / 2 for branch, ratio in BOXES.items()}
        settings = copy.deepcopy(DEFAULT_MODEL_PARAMS)
        settings.update(
            interp_res=list(size.grid),
            geometry_encoding_type=size.encoding,
            num_neighbors_surface=size.surface_stencil,
            num_neighbors_volume=size.volume_stencil,
            encode_parameters=True,
        )
        settings.geometry_rep.geo_processor.update(
            processor_type="conv", base_filters=size.filters, volume_sdf_scaling_factor=DISTANCE_SCALES
        )
        for part, branch, balls in (
            (settings.geometry_rep.geo_conv, "surface", size.surface_balls),
            (settings.geometry_rep.geo_conv, "volume", size.volume_balls),
            (settings.geometry_local, "surface", size.surface_local),
            (settings.geometry_local, "volume", size.volume_local),
        ):
            part[f"{branch}_radii"], part[f"{branch}_neighbors_in_radius"] = map(list, zip(*balls, strict=True))
        settings.nn_basis_functions.base_layer = settings.aggregation_model.base_layer = size.width
        settings.position_encoder.base_neurons = size.width
        settings.parameter_model.base_layer = size.stream_width
        self.model = DoMINO(3, 4, 4, global_features=4, model_parameters=settings)

    def optimizers(self):
        return [torch.optim.Adam(self.model.parameters(), fused=True)]

    def place(self, positions, branch):
        """The branch's box becomes [-1, 1]. The recipe drops points outside; we score them, so they are drawn in."""
        scaled = (positions - self.centre) / self.halves[branch]
        return np.clip(scaled, -1, 1) + np.sign(scaled) * np.log(np.maximum(abs(scaled), 1)) / 4

    def prepare(self, case, stream):
        surface, volume, geometry = (case.tables[name] for name in ("surface", "volume", "geometry"))
        grid = np.stack(np.meshgrid(*(np.linspace(-1, 1, cells) for cells in self.size.grid), indexing="ij"), axis=-1)
        whole = {
            "geometry_coordinates": geometry["position"][: self.size.geometry],
            "global_params_values": stream[:, None],
            "global_params_reference": np.ones((len(stream), 1)),
        }
        faces = torch.tensor(case.tables["design_faces"]["corners"]).flatten()
        for branch, name in (("surface", "surf_grid"), ("volume", "grid")):
            vertices = tensor(self.place(case.tables["design_vertices"]["position"], branch))
            whole[name] = grid
            whole[f"sdf_{name}"] = signed_distance_field(vertices, faces, tensor(grid), use_sign_winding_number=True)[0]
            whole[f"{branch}_min_max"] = self.centre + np.outer([-1, 1], self.halves[branch])

        middle = geometry["position"].mean(axis=0)
        cells, points = self.place(surface["position"], "surface"), self.place(volume["position"], "volume")
        ranks = range(2, max(self.size.surface_stencil, 2) + 1)  # the nearest is the cell itself
        _, near = KDTree(surface["position"]).query(surface["position"], ranks)
        on_surface = {
            "surface_mesh_centers": cells,
            "surface_normals": surface["normal"],
            "surface_areas": surface["area"],
            "surface_mesh_neighbors": cells[near],
            "surface_neighbors_normals": surface["normal"][near],
            "surface_neighbors_areas": surface["area"][near],
            "pos_surface_center_of_mass": cells - self.place(middle, "surface"),
        }
        on_wall = volume["position"] - volume["direction"] * volume["distance"][:, None].astype(float)
        in_volume = {
            "volume_mesh_centers": points,
            "sdf_nodes": np.linalg.norm(points - self.place(on_wall, "volume"), axis=1, keepdims=True),
            "pos_volume_closest": volume["direction"] / 4,  # the recipe's offset from the wall vanishes close to it
            "pos_volume_center_of_mass": points - self.place(middle, "volume"),
        }
        parts = whole, on_surface, in_volume
        return [{name: tensor(values)[None] for name, values in part.items()} for part in parts]

    def __call__(self, inputs, surface_rows, volume_rows):
        whole, on_surface, in_volume = inputs
        volume, surface = self.model(
            whole
            | {name: values[:, surface_rows] for name, values in on_surface.items()}
            | {name: values[:, volume_rows] for name, values in in_volume.items()}
        )
        return surface[0], volume[0]


def tensor(values):
    return torch.from_numpy(np.asarray(values).astype(np.float32))
