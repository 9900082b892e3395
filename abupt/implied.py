"""Training settings that follow from others. Hydra cannot make one default depend on another choice."""

__lazy_modules__ = ["abupt.loading"]

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from abupt.loading import read_weights


def implied_overrides(overrides: Sequence[str]) -> list[str]:
    """The demo brings a small recipe, and a model to fine-tune brings its own shape and a short one."""
    chosen = dict(text.lstrip("+").partition("=")[::2] for text in overrides)
    init = chosen.get("init", "null").strip("'\"")
    recipe = "finetune" if init != "null" else "demo" if chosen.get("dataset", "demo") == "demo" else None
    implied = [f"experiment={recipe}"] if recipe and "experiment" not in chosen else []
    if init != "null":
        setup = read_weights(Path(init))[0]
        implied.append(f"anchors={setup.anchors}")
        for group in ("model", "points"):
            implied += [f"{group}.{key}={json.dumps(value)}" for key, value in asdict(getattr(setup, group)).items()]
    return implied
