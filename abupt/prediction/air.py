"""A flow's fields at any points about a body."""

import copy
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import numpy as np
import torch

from abupt.prediction.ensemble import MeanFlow
from data_pipelines.body import Body
from data_pipelines.case import Table
from data_pipelines.errors import require
from data_pipelines.frame import Frame

BLOCK = 262_144  # points whose distance to the wall is held at a time
GPU_THREADS = 4  # a GPU works on one block while the host readies others


class Air:
    """The space about a body. Points and vectors are in the geometry file's own `frame`."""

    def __init__(self, body: Body, frame: Frame, device: torch.device) -> None:
        self.body, self.frame, self.device = body, frame, device

    def fields(self, flow: MeanFlow, points: np.ndarray) -> Table:
        # Triton takes a second to start, and builds its launchers with the system's C compiler.
        on_gpu = self.device.type == "cuda" and len(points) >= BLOCK and shutil.which("gcc")
        starts, fields = range(0, max(len(points), 1), BLOCK), {}
        blocks = (points[start : start + BLOCK] for start in starts)
        with self._pool() as pool:
            answers = pool.map(partial(self._block, flow, self._gpu_body if on_gpu else self.body), blocks)
            for start, answer in zip(starts, answers, strict=True):
                for name, values in answer.items():
                    if name not in fields:
                        fields[name] = np.empty((len(points), *values.shape[1:]), values.dtype)
                    fields[name][start : start + BLOCK] = values
        return fields

    def _pool(self) -> ThreadPoolExecutor:
        if self.device.type == "cpu":
            return ThreadPoolExecutor(1)
        # Each thread has a current GPU of its own, and starts on the first.
        return ThreadPoolExecutor(
            GPU_THREADS, initializer=torch.cuda.set_device, initargs=(torch.cuda.current_device(),)
        )

    @cached_property
    def _gpu_body(self) -> Body:
        from abupt.prediction.gpu_tree import GpuTree  # a CPU's build of torch comes without Triton

        body = copy.copy(self.body)
        body.tree = GpuTree(self.body.tree, self.device)
        return body

    def _block(self, flow: MeanFlow, body: Body, points: np.ndarray) -> Table:
        require(np.isfinite(points).all(), "Some of the volume's points are not finite. Remove them.")
        located = body.locate(self.frame.points_in(points))
        in_air = body.in_air(located["position"])
        inside = ~in_air & body.above_ground(located["position"])
        located["position"][inside] -= located["distance"][inside, None] * located["direction"][inside]
        located["direction"][inside] *= -1
        located["distance"][inside] = 0
        fields = flow.fields("volume", located)
        if "velocity" in fields:
            fields["velocity"][~in_air] = 0
        return self.frame.fields_out(fields) | {"in_air": in_air}
