"""Time the real loader, training step and decoder."""

import resource
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import torch
from lightning.pytorch import Callback, Trainer
from torch.nn.attention import SDPBackend, sdpa_kernel

from abupt.batch import Batch
from abupt.config import TrainConfig
from abupt.hardware import choose_compile, choose_device, choose_dtype
from abupt.network import Flow, Network
from abupt.sampling import rows
from abupt.setup import Setup
from abupt.timing.cases import NAME
from abupt.timing.clock import median_seconds, now
from abupt.timing.predicting import time_prediction
from abupt.training.cost import step_flops
from abupt.training.data import Batches, Resumed, loader
from abupt.training.module import Training
from abupt.training.trainer import count_workers, make_trainer
from data_pipelines.spec import FreestreamSpec
from data_pipelines.store import Store

WARM_UP = 4  # steps that are not timed: they compile, record CUDA graphs and fill the loader


class Stopwatch(Callback):
    """Times the steps after the warm-up as a whole, since waiting for a GPU after each would slow them."""

    def __init__(self, batches: Iterable[Batch], device: torch.device) -> None:
        self.batches, self.device = batches, device
        self.start = self.end = self.waiting = 0.0

    def __iter__(self) -> Iterator[Batch]:
        asked = time.perf_counter()
        for batch in self.batches:
            self.waiting += time.perf_counter() - asked
            yield batch
            asked = time.perf_counter()

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if trainer.global_step == WARM_UP:
            self.start, self.waiting = now(self.device), 0.0
        elif trainer.global_step == trainer.max_steps:
            self.end = now(self.device)


def measure(config: TrainConfig, store: Store, plain: bool, decoded: int) -> dict[str, float]:
    """`plain` on a CPU also gives up fused attention, whose scores would not fit in a GPU at full size."""
    settings, device = config.trainer, choose_device(config.trainer.device)
    dtype, setup = choose_dtype(settings.precision, device, config.model.dim), stand_in_setup(config, store)
    module = Training(setup, config.optimizer, settings.max_steps, dtype, choose_compile(settings, device))
    batches = Batches(store, [NAME], setup, settings.batch_size, seed=0)
    indices = Resumed(range(settings.max_steps * settings.accumulate))
    watch = Stopwatch(loader(batches, indices, count_workers(settings, device), device), device)
    with sdpa_kernel(SDPBackend.MATH) if plain and device.type == "cpu" else nullcontext():
        make_trainer(settings, device, dtype, [watch]).fit(module, watch)
        peak = torch.cuda.max_memory_allocated() if device.type == "cuda" else _host_peak()
        network = Network(replace(setup, anchors="cad"), module.average.to(device), device)
        predicting = time_prediction(network, store.path / "body.stl", decoded)
    step = (watch.end - watch.start) / (settings.max_steps - WARM_UP)
    flops = step_flops(config.model, config.points, config.anchors) * settings.batch_size * settings.accumulate
    return {
        "step_ms": 1000 * step,
        "tflop_per_s": flops / step / 1e12,
        "peak_gb": peak / 1e9,
        "data_wait_share": watch.waiting / (watch.end - watch.start),
    } | predicting


def inference_seconds(config: TrainConfig, store: Store, count: int) -> float:
    """To encode a case and decode `count` points, once warm."""
    device, setup = choose_device(config.trainer.device), stand_in_setup(config, store)
    dtype = choose_dtype(config.trainer.precision, device, config.model.dim)
    network = Network(setup, setup.build(dtype).to(device), device)
    for points in (rows(store.tables(NAME, ["volume"])["volume"], 0, n) for n in (1000, count)):
        start = now(device)
        _encode(network, store).fields("volume", points)
    return now(device) - start


def sample_ms(config: TrainConfig, store: Store) -> float:
    """What one core needs to read and ready a training sample."""
    batches, numbers = Batches(store, [NAME], stand_in_setup(config, store), batch_size=1, seed=0), iter(range(100))
    return 1000 * median_seconds(lambda: batches[next(numbers)], torch.device("cpu"), repeats=15)


def _host_peak() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def stand_in_setup(config: TrainConfig, store: Store) -> Setup:
    dataset = replace(config.dataset, freestream=FreestreamSpec(speed=1.0, density=2.0), conditions=["alpha"])
    return Setup.of(replace(config, dataset=dataset), store, {"train": [NAME]})


def _encode(network: Network, store: Store) -> Flow:
    facts = store.facts(NAME)
    return network.encode(store.tables(NAME, ["geometry", "surface", "volume"]), facts.parameters, facts.freestream)
