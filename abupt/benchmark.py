"""The `benchmark` command."""

__lazy_modules__ = ["torch", "abupt.hardware", "abupt.timing.cases", "abupt.timing.measure"]

import multiprocessing
import platform
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from abupt.cli import command, configure
from abupt.config import TrainConfig, check_choice, check_positive
from abupt.hardware import choose_device
from abupt.timing.cases import stand_in_store
from abupt.timing.measure import WARM_UP, measure, sample_ms
from data_pipelines.files import write_json

COLUMNS = {
    "step_ms": ("step, ms", ",.1f"),
    "tflop_per_s": ("TFLOP/s", ".3g"),
    "peak_gb": ("peak, GB", ".2f"),
    "data_wait_share": ("data wait", ".1%"),
    "encode_ms": ("encode, ms", ",.1f"),
    "forces_ms": ("forces, ms", ",.0f"),
    "points_per_s": ("points/s", ",.0f"),
}
PLAIN = ["trainer.precision=fp32", "trainer.compile=false", "trainer.workers=0"]


@dataclass
class Workload:
    sizes: dict[str, list[str]]
    anchors: list[int]
    steps: int
    plain_steps: int
    decoded: int

    def __post_init__(self) -> None:
        check_positive("", self, "steps", "plain_steps", "decoded")


@dataclass
class BenchmarkConfig:
    device: str
    cuda: Workload
    cpu: Workload
    anchors: list[int] | None
    recipe: list[str]
    plain: bool
    output: Path | None

    def __post_init__(self) -> None:
        check_choice("device", self.device, ("auto", "cpu", "cuda"))


@command("benchmark", BenchmarkConfig)
def main(config: BenchmarkConfig) -> None:
    """Time a training step, forces and decoding, on the default path and a plain one: eager, float32, no workers.

    abupt benchmark
    abupt benchmark 'anchors=[4096]' 'recipe=["model=abupt_large"]' output=figures.json
    """
    device = choose_device(config.device)
    work: Workload = getattr(config, device.type)
    sizes = {f"{count} anchors": _with_anchors(count) for count in config.anchors or work.anchors}
    sizes |= {} if config.anchors else work.sizes
    paths: dict[str, tuple[int, list[str]]] = {"default": (work.steps, [])}
    paths |= {"plain": (work.plain_steps, PLAIN)} if config.plain else {}
    machine = torch.cuda.get_device_name() if device.type == "cuda" else f"{torch.get_num_threads()} CPU threads"
    figures: dict[str, Any] = {"machine": f"{machine}, torch {torch.__version__}, Python {platform.python_version()}"}
    print(f"{figures['machine']}\n\n{'':<24}" + "".join(f"{title:>12}" for title, _ in COLUMNS.values()))

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["abupt.timing.measure"])
    # A process for each row, so that none inherits another's memory or compiled code.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        stores = {count: stand_in_store(Path(folder, str(count)), count, count) for count in (50_000, 5_000_000)}
        for size, recipe in sizes.items():
            for path, (steps, changes) in paths.items():
                trainer = [f"trainer.device={device.type}", f"trainer.max_steps={WARM_UP + steps}"]
                settings = configure("train", TrainConfig, [*recipe, *config.recipe, *changes, *trainer])
                decoded = work.decoded * steps // work.steps or 1  # the plain path is slower at both
                row = pool.submit(measure, settings, stores[5_000_000], path == "plain", decoded).result()
                figures[label := f"{size}, {path}"] = row
                print(
                    f"{label:<24}" + "".join(f"{row[key]:>12{form}}" for key, (_, form) in COLUMNS.items()), flush=True
                )
        full_size = configure("train", TrainConfig, ["experiment=report_suv"])
        figures["sample_ms"] = {count: sample_ms(full_size, store) for count, store in stores.items()}
    for count, milliseconds in figures["sample_ms"].items():
        print(f"One core readies a full-size sample from a case of {count:,} points in {milliseconds:.0f} ms.")
    if config.output:
        write_json(config.output, figures)


def _with_anchors(count: int) -> list[str]:
    points = {"anchors": count, "supernodes": count, "geometry": 4 * count}
    return ["experiment=report_wing", "trainer.precision=auto", *(f"points.{key}={n}" for key, n in points.items())]


if __name__ == "__main__":
    main()
