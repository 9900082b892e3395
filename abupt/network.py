"""A trained model at work, in physical units. Evaluation and prediction share this path."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import torch
from torch.utils._pytree import tree_map

from abupt.hardware import choose_device, choose_dtype
from abupt.loading import read_weights
from abupt.models.abupt import ABUPT, Encoding
from abupt.sampling import draw_inputs, rows, to_points
from abupt.setup import Setup
from data_pipelines.case import Freestream, Table

CHUNK = {"cpu": 2048, "cuda": 131_072}  # points at a time: what a cache holds, and what keeps a GPU busy


@dataclass
class Network:
    setup: Setup
    model: ABUPT
    device: torch.device

    @classmethod
    def load(cls, path: Path, device: str = "auto", precision: str = "auto") -> Self:
        setup, weights = read_weights(path)
        chosen = choose_device(device)
        model = setup.build(choose_dtype(precision, chosen, setup.model.dim))
        model.load_state_dict(weights)
        return cls(setup, model.to(chosen).requires_grad_(False), chosen)

    @torch.inference_mode()
    def encode(
        self, tables: Mapping[str, Table], conditions: Mapping[str, float], freestream: Freestream, draw: int = 0
    ) -> "Flow":
        """Each further `draw` takes other anchors, and only as many as training did."""
        setup = self.setup if draw else replace(self.setup, points=self.setup.points.at_prediction())
        inputs = self.on_device(draw_inputs(setup, tables, conditions, start=2 * draw * setup.points.anchors))
        return Flow(self, self.model.encode(inputs), freestream)

    def on_device[T](self, tensors: T) -> T:
        if self.device.type == "cpu":
            return tensors
        return tree_map(lambda tensor: tensor.pin_memory().to(self.device, non_blocking=True), tensors)


@dataclass
class Flow:
    """The flow about one body, ready to be asked at any points."""

    network: Network
    encoding: Encoding
    freestream: Freestream

    @torch.inference_mode()
    def fields(self, branch: str, points: Table) -> Table:
        """`points` has the columns of a case's table of that branch, less the fields."""
        network, scaling = self.network, self.network.setup.scaling
        count, chunk = len(points["position"]), CHUNK[network.device.type]
        outputs = torch.empty(count, scaling.components, device=network.device)
        for start in range(0, count, chunk):  # nothing here waits for a GPU, so the next chunk is readied meanwhile
            size = min(chunk, count - start)
            # cuDNN takes 85 ms to plan attention for each new size, so a GPU gets powers of two alone.
            piece = rows(points, start, size if network.device.type == "cpu" else 2 ** (size - 1).bit_length())
            queries = network.on_device(to_points(scaling, [piece]))
            decoded = network.model.decode(self.encoding, queries, network.setup.branches.index(branch))
            outputs[start : start + chunk] = decoded[0, 0, :size]
        return scaling.restore(branch, outputs.cpu().numpy(), self.freestream)
