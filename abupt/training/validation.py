"""The loss of the averaged weights on fixed samples of the held-out cases."""

import math
from dataclasses import replace

import torch

from abupt import ranks
from abupt.training.data import Batches, Resumed, loader
from abupt.training.module import Training
from data_pipelines.store import Store

SAMPLES = 16  # about; a small split is drawn from several times, and a larger one once


@torch.no_grad()
def validate(module: Training, store: Store, workers: int) -> float:
    """The samples are dealt out to the ranks without padding, so that every case weighs the same."""
    names = module.model_setup.splits["validation"]
    samples = range(len(names) * max(1, SAMPLES // len(names)))
    unturned = replace(module.model_setup, points=replace(module.model_setup.points, pitch=0.0))
    batches = Batches(store, names, unturned, batch_size=1, seed=0)
    own = loader(batches, Resumed(samples[ranks.index() :: ranks.count()]), workers, module.device)
    to_device = module.trainer.strategy.batch_to_device
    losses = ranks.gather(lambda: [module.validation_step(to_device(batch)).item() for batch in own])
    return math.fsum(loss for share in losses for loss in share) / len(samples)
