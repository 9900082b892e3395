"""What a model reads, scaled and in static shapes.

Letters, here and in the models: b cases, g branches (surface, then volume), n points, a anchors, s supernodes,
k neighbours, h heads, d head width.
"""

from typing import NamedTuple

from torch import Tensor


class Points(NamedTuple):
    position: Tensor  # (b, g, n, 3)
    direction: Tensor  # (b, g, n, 3): the normal on the surface, away from the wall in the volume
    distance: Tensor  # (b, g, n, 1): to the wall


class Geometry(NamedTuple):
    supernodes: Tensor  # (b, s, 3)
    offsets: Tensor  # (b, s, k, 3): to the nearest points of the geometry
    weights: Tensor  # (b, s, k, 1): add up to one over the neighbours within the radius, and are zero beyond


class Inputs(NamedTuple):
    anchors: Points
    geometry: Geometry
    conditions: Tensor  # (b, conditions)


class Batch(NamedTuple):
    inputs: Inputs
    queries: Points | None  # None puts the loss on the anchors
    targets: Tensor  # (b, g, n, components)
