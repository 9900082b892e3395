"""What 16 bits cost in accuracy on mini-wing: python -m tests.benchmarks.sixteen_bits FOLDER

Products are taken as tensor cores take them: of 16-bit values, summed in float32, and rounded to 16 bits. A CPU
without such instructions would need hours for torch's own.
"""

import json
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
import torch.nn.functional as F

from abupt import evaluate, train
from abupt.models import layers
from tests.synthetic import SHARED

STEPS = 600


def in_float32(function):
    return lambda *tensors, **options: function(*(each.float() for each in tensors), **options).to(tensors[0].dtype)


def errors(run, *settings):
    """On the validation split."""
    evaluate.main([f"checkpoint={run}", "split=validation", "report=false", f"output={run}/scored", *settings])
    return [field["mae"] for field in json.loads((run / "scored" / "metrics.json").read_text())["fields"].values()]


def main(folder):
    data = ["dataset=shift_wing_m085", f"dataset.source={SHARED / 'mini-wing'}", f"dataset.store={folder / 'store'}"]
    found = {}
    for precision in ("fp32", "fp16", "bf16"):
        runs = [folder / f"{precision}-{seed}" for seed in range(3)]
        for seed, run in enumerate(runs):
            recipe = ["experiment=cpu", f"trainer.max_steps={STEPS}", f"trainer.precision={precision}", f"seed={seed}"]
            train.main([*data, *recipe, "report=false", f"run_dir={run}"])
        found[f"trained in {precision}"] = np.mean([errors(run, f"precision={precision}") for run in runs], axis=0)

    run, angles = folder / "fp32-0", layers.angles
    found["one float32 model"] = errors(run, "precision=fp32")
    for precision, dtype in {"fp16": torch.float16, "bf16": torch.bfloat16}.items():
        found[f"  run in {precision}"] = errors(run, f"precision={precision}")
        with patch.object(layers, "angles", lambda values, *rest, dtype=dtype: angles(values.to(dtype).float(), *rest)):
            found[f"  and its positions in {precision}"] = errors(run, f"precision={precision}")
    for label, values in found.items():
        print(f"RESULT {label:<32}", *(f"{value:>8.4g}" for value in values))


if __name__ == "__main__":
    torch.baddbmm, torch.addmm = in_float32(torch.baddbmm), in_float32(torch.addmm)
    torch.Tensor.__matmul__ = in_float32(torch.matmul)
    F.scaled_dot_product_attention = in_float32(F.scaled_dot_product_attention)
    main(Path(sys.argv[1]))
