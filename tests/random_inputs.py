"""A small model and inputs for it, with two cases, two branches and two conditions."""

import torch

from abupt.batch import Geometry, Inputs, Points
from abupt.models.abupt import ABUPT


def random_model(**changes):
    """Its weights are far from their initial values, under which conditions and attention would barely matter."""
    torch.manual_seed(0)
    shape = {"dim": 48, "heads": 2, "blocks": "gscs", "condition_dim": 8, "lowest_frequency": 0.01, "wall_inputs": True}
    model = ABUPT(branches=2, components=4, conditions=2, **shape | changes)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.12)
    return model


def random_points(count):
    return Points(100 * torch.rand(2, 2, count, 3), torch.randn(2, 2, count, 3), torch.rand(2, 2, count, 1))


def random_inputs(count=20, seed=0):
    torch.manual_seed(seed)
    geometry = Geometry(100 * torch.rand(2, count, 3), torch.randn(2, count, 4, 3), torch.full((2, count, 4, 1), 0.25))
    return Inputs(random_points(count), geometry, torch.rand(2, 2))
