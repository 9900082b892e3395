"""PhysicsNeMo's GeoTransolver, for `physicsnemo_peers`.

After examples/cfd/external_aerodynamics/transformer_models in NVIDIA/physicsnemo. That recipe trains one model for the
surface and one for the volume; here they are two streams of one model, which share the time.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from physicsnemo.models.geotransolver import GeoTransolver

EXTENT = 10.0  # the bodies' longest side, scaled. Short runs learn faster with this than with the recipe's
RECIPE_EXTENT = 0.4  # a car in the recipe's units, which are those of the radii


@dataclass(frozen=True)
class Size:
    """The recipe's, but for the numbers of points: it draws 200,000, and 300,000 of the geometry."""

    layers: int = 20
    width: int = 256
    heads: int = 8
    slices: int = 128
    radii: tuple = (0.01, 0.05, 0.25, 1.0, 2.5, 5.0)
    neighbours: tuple = (4, 8, 16, 64, 128, 256)
    points: int = 512  # of each branch, in a step
    geometry: int = 512


class GeoTransolverPeer:
    sizes: ClassVar = {
        "documented": Size(),
        # In a short run the ball queries cost more steps than they are worth.
        "small": Size(layers=2, width=48, heads=2, slices=16, radii=(), neighbours=(), geometry=128),
    }
    clip = None

    def __init__(self, size, box):
        self.size = size
        self.chunk = size.points  # the points of a pass affect each other, so scoring takes as many as training
        self.centre, self.length = (box[0] + box[1]) / 2, (box[1] - box[0]).max()
        self.model = GeoTransolver(
            functional_dim=(6, 7),
            out_dim=(4, 4),
            geometry_dim=3,
            global_dim=4,
            n_layers=size.layers,
            n_hidden=size.width,
            n_head=size.heads,
            mlp_ratio=2,
            slice_num=size.slices,
            use_te=False,
            include_local_features=bool(size.radii),
            radii=[radius * EXTENT / RECIPE_EXTENT for radius in size.radii],
            neighbors_in_radius=list(size.neighbours),
            n_hidden_local=32,
        )

    def optimizers(self):
        matrices = [parameter for parameter in self.model.parameters() if parameter.ndim == 2]
        others = [parameter for parameter in self.model.parameters() if parameter.ndim != 2]
        return [
            torch.optim.Muon(matrices, weight_decay=1e-4, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, weight_decay=1e-4, fused=True),
        ]

    def prepare(self, case, stream):
        surface, volume, geometry = (case.tables[name] for name in ("surface", "volume", "geometry"))
        # The recipe gives the plain distance. Its logarithm, which our model gets, resolves the boundary layer.
        distance = np.log10(volume["distance"] / self.length + 1e-7) / 2 + 1
        inputs = (
            np.column_stack([self.place(surface), surface["normal"]]),
            np.column_stack([self.place(volume), distance, volume["direction"]]),
            self.place(geometry),
            stream[None],
        )
        return [torch.tensor(values, dtype=torch.float32)[None] for values in inputs]

    def place(self, table):
        return (table["position"] - self.centre) * (EXTENT / self.length)

    def __call__(self, inputs, surface_rows, volume_rows):
        surface, volume, geometry, stream = inputs
        points = surface[:, surface_rows], volume[:, volume_rows]
        positions = tuple(branch[..., :3].contiguous() for branch in points)
        outputs = self.model(points, positions, stream, geometry[:, : self.size.geometry])
        return [output[0] for output in outputs]
