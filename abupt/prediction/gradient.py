"""The gradient of drag and lift with respect to a body's vertices, through the network."""

import copy
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from abupt.batch import Geometry, Inputs, Points
from abupt.network import Network
from abupt.prediction.design import Design
from abupt.sampling import draw_inputs, to_points
from abupt.scaling import Scaling
from data_pipelines.body import Body
from data_pipelines.forces import wind_axes

DRAWS = 16  # of anchors: one draw's gradient sits on its few anchors, and many cover the surface
SHARES = 8  # each draw integrates over one in so many of the surface's points


class Deformable:
    """A body whose vertices can move and carry the points of its surface along. It is looked at before they do."""

    def __init__(self, body: Body, scaling: Scaling) -> None:
        self.body, self.scaling = body, scaling
        self.displacement = torch.zeros(body.surface.vertices.shape, dtype=torch.float64, requires_grad=True)

    def change(self, scaled: Tensor) -> list[Tensor]:
        """The changes of scaled position, normal and relative area at points of the surface: zeros with a gradient."""
        metres = scaled.reshape(-1, 3).numpy() / self.scaling.per_metre + self.scaling.box[0]
        corners, weights = map(torch.from_numpy, self.body.corners_about(metres))
        moved = self.displacement[corners]
        a, b, c = (torch.from_numpy(self.body.surface.vertices)[corners] + moved).unbind(1)
        vector = torch.linalg.cross(b - a, c - a)
        area = vector.norm(dim=-1, keepdim=True)
        parts = self.scaling.per_metre * (weights[..., None] * moved).sum(1), vector / area, area.log()
        return [(part - part.detach()).float().view(*scaled.shape[:-1], -1) for part in parts]

    def points(self, points: Points) -> Points:
        """A point off the wall keeps its distance from its foot."""
        shift, turn, _ = self.change(points.position - points.distance * points.direction)
        return Points(points.position + shift + points.distance * turn, points.direction + turn, points.distance)

    def inputs(self, inputs: Inputs) -> Inputs:
        supernodes, offsets, weights = inputs.geometry
        shift, further = self.change(supernodes)[0], self.change(supernodes[:, :, None] + offsets)[0]
        geometry = Geometry(supernodes + shift, offsets + further - shift[:, :, None], weights)
        return Inputs(self.points(inputs.anchors), geometry, inputs.conditions)


@torch.enable_grad()
def force_gradient(network: Network, design: Design, conditions: Mapping[str, float], mix: np.ndarray) -> np.ndarray:
    """The gradient, (vertices, 3), of `mix` times the drag, side force and lift."""
    setup = replace(network.setup, points=network.setup.points.at_prediction())
    scaling, stride, freestream = setup.scaling, 2 * setup.points.anchors, setup.envelope.freestream_at(conditions)
    model, shape = copy.copy(network.model), Deformable(design.body, scaling)
    model.dtype = torch.float32  # gradients of newtons would overflow float16
    samples = {"geometry": design.body.sample(DRAWS * stride + setup.points.geometry)}
    direction = torch.tensor(mix @ wind_axes(freestream.alpha), dtype=torch.float32)
    gradient = np.zeros_like(design.body.surface.vertices)
    for draw in range(DRAWS):
        cells = {name: column[draw % SHARES :: SHARES] for name, column in design.quadrature.items()}
        still = to_points(scaling, [cells])
        inputs, queries = shape.inputs(draw_inputs(setup, samples, conditions, draw * stride)), shape.points(still)
        output = model.decode(model.encode(network.on_device(inputs)), network.on_device(queries), branch=0)[0, 0].cpu()
        traction = torch.zeros(len(output), 3)
        for name, columns in scaling.columns("surface"):
            mean, deviation = torch.from_numpy(scaling.physical("surface", name, freestream))
            field = output[:, columns] * deviation + mean
            if name in ("surface_pressure", "wall_shear"):
                traction = traction + (field if name == "wall_shear" else -field * queries.direction[0, 0])
        area = torch.from_numpy(cells["area"]) * (1 + shape.change(still.position)[2].flatten())
        gradient += torch.autograd.grad((area * (traction @ direction)).sum(), shape.displacement)[0].numpy()
    return gradient * SHARES / DRAWS
