"""The default and the paper's network on the angles left out: python tests/benchmarks/rom_yaw.py DATA/mini-yaw"""

import sys
from pathlib import Path

import numpy as np

import abupt.rom

FREE_STREAM = 10
ANGLES = np.arange(0, 181, 2)
TRAINING = {"all but 56°": ANGLES != 56, **{f"every {step}°": ANGLES % step == 0 for step in (4, 10, 20)}}
MODELS = {
    "default": {},
    "linear": {"regressors": ["linear"], "folds": 0},
    "paper": {"regressors": ["network"], "folds": 0, "energy": 0.8},
    "paper, all modes": {"regressors": ["network"], "folds": 0},
}

if __name__ == "__main__":
    fields = np.stack([np.load(Path(sys.argv[1], f"wind_{angle:03}.npy")) for angle in ANGLES])
    for title, seen in TRAINING.items():
        print(title)
        for name, settings in MODELS.items():
            rom = abupt.rom.build(fields[seen], {"angle": ANGLES[seen]}, **settings)
            errors = np.mean((rom.predict(angle=ANGLES[~seen]) - fields[~seen]) ** 2, axis=(1, 2)) ** 0.5
            line = f"  {name} ({rom.regressor.name}): {np.mean(errors**2) ** 0.5 / FREE_STREAM:.5f}"
            if rom.validation:
                low, median, high = np.quantile(rom.error(angle=ANGLES[~seen]) / errors, [0, 0.5, 1])
                line += f"; estimated over true error {median:.2f} ({low:.2f} to {high:.2f})"
            print(line, flush=True)
