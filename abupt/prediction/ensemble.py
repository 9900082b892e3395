"""The mean flow of one model or several, and how far to doubt it."""

from collections.abc import Mapping, Sequence

import numpy as np

from abupt.network import Network
from data_pipelines.case import Table


class MeanFlow:
    def __init__(self, networks: Sequence[Network], samples: Table, conditions: Mapping[str, float]) -> None:
        self.networks = networks
        self.freestream = networks[0].setup.envelope.freestream_at(conditions)
        self.inputs = {"geometry": samples}, conditions, self.freestream
        self.members = [network.encode(*self.inputs) for network in networks]

    def fields(self, branch: str, points: Table) -> Table:
        answers = [member.fields(branch, points) for member in self.members]
        return {name: np.mean([answer[name] for answer in answers], axis=0) for name in answers[0]}

    def spread(self, points: Table, mean: Table) -> Table:
        """How far other opinions lie from `mean` on the surface: the members', or a single model's on other anchors."""
        alone = len(self.members) == 1
        flows = [self.networks[0].encode(*self.inputs, draw=draw) for draw in (1, 2)] if alone else self.members
        answers = [flow.fields("surface", points) for flow in flows]
        squares = {name: np.mean([(answer[name] - mean[name]) ** 2 for answer in answers], axis=0) for name in mean}
        return {
            f"{name}_spread": np.sqrt(values.reshape(len(values), -1).sum(axis=1)) for name, values in squares.items()
        }
