"""The arithmetic of a model, counted from its shapes."""

import time
from dataclasses import replace

import torch

from abupt.config import ModelConfig, PointsConfig, TrainConfig


def query_flops(model: ModelConfig, points: PointsConfig) -> int:
    """To pass one point through its blocks: attention over the memory, two projections and the MLP."""
    return sum(_block_flops(kind, model, points) for kind in model.blocks[-(model.query_blocks or 0) :])


def _block_flops(kind: str, model: ModelConfig, points: PointsConfig) -> int:
    memory = {"g": points.supernodes, "a": 2 * points.anchors, "t": model.slices}.get(kind, points.anchors)
    return 4 * memory * model.dim + 20 * model.dim**2


def step_flops(model: ModelConfig, points: PointsConfig, anchors: str) -> int:
    """To train on one case with both branches. The backward pass costs twice the forward one."""
    queries = points.queries if anchors == "cad" else 0
    anchor_flops = query_flops(replace(model, query_blocks=None), points)
    tokens = 2 * (points.anchors * anchor_flops + queries * query_flops(model, points))
    keys_and_values = 2 * len(model.blocks) * points.anchors * 4 * model.dim**2
    unread = 2 * points.anchors * _block_flops(model.blocks[-1], model, points) * bool(queries)
    pooling = (4 * points.neighbours // 3 + 6) * model.dim**2  # the offsets need no gradient
    geometry = points.supernodes * (pooling + 4 * points.supernodes * model.dim + 24 * model.dim**2)
    return 3 * (tokens + keys_and_values - unread + geometry * ("g" in model.blocks))


def cpu_hours(config: TrainConfig) -> float:
    """The least that the run would take here, going by the speed of a matrix product."""
    matrix, seconds = torch.ones(512, 512), []
    for _ in range(5):
        start = time.perf_counter()
        matrix @ matrix
        seconds.append(time.perf_counter() - start)
    samples = config.trainer.max_steps * config.trainer.batch_size * config.trainer.accumulate
    return samples * step_flops(config.model, config.points, config.anchors) / (2 * 512**3) * min(seconds) / 3600
