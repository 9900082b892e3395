"""Whether a geometry lies where the training bodies lay, and if not, which option would put it there."""

import itertools
from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np

from data_pipelines.errors import InputError
from data_pipelines.frame import METRES, Frame
from data_pipelines.symmetry import is_half
from data_pipelines.triangles import bounding_box

AXES = ("+x", "+z", "+y", "-x", "-z", "-y")
FAR = 0.15  # of a body's size along an axis: further than this beyond every training body is refused
NEAR = 0.05  # and further than this is flagged


def check_placement(box: np.ndarray, frame: Frame, bodies: np.ndarray, half: bool) -> list[str]:
    """`box` bounds the geometry in its file. `half` accepts one side of a symmetric body. Return any warnings."""
    placed = _place(box, frame, half)
    if _fits(placed, bodies, FAR, spread=1):
        inside = _fits(placed, bodies, NEAR, spread=0)
        return [] if inside else [f"it spans {_spans(placed)}, beyond every training body"]
    fix = next(_fixes(box, frame, bodies, half), None)
    advice = f"If it is their kind of body, try: {fix}" if fix else "No units, flow, up or offset make it fit."
    raise InputError(
        f"It spans {_spans(placed)} m, but the training bodies span about {_spans(bodies.mean(axis=0))} m, "
        f"with x downstream and z up. {advice}"
    )


def _place(box: np.ndarray, frame: Frame, half: bool) -> np.ndarray:
    placed = bounding_box(frame.points_in(box))
    return bounding_box(np.vstack([placed, placed * [1, -1, 1]])) if half and is_half(placed) else placed


def _fits(box: np.ndarray, bodies: np.ndarray, share: float, spread: float) -> bool:
    least, greatest = bodies
    margin = np.maximum(share * (greatest[1] - least[0]), spread * (greatest - least))
    return bool(((least - margin <= box) & (box <= greatest + margin)).all())


def _fixes(box: np.ndarray, frame: Frame, bodies: np.ndarray, half: bool) -> Iterator[str]:
    """The options that make it fit, the plainest first."""
    turns = [(flow, up) for up, flow in itertools.product(AXES[1:] + AXES[:1], AXES) if flow[1] != up[1]]
    for shift, (flow, up), units in itertools.product((False, True), [(frame.flow, frame.up), *turns], METRES):
        trial = Frame(units, flow, up)
        if shift:
            gap = bodies.mean(axis=(0, 1)) - _place(box, trial, half).mean(axis=0)
            trial = replace(trial, offset=(gap.round(3) + 0).tolist())
        if _fits(_place(box, trial, half), bodies, FAR, spread=1):
            changes = (f"{key}={value}" for key, value in asdict(trial).items() if value != getattr(frame, key))
            yield " ".join(change.replace(" ", "") for change in changes)


def _spans(box: np.ndarray) -> str:
    return ", ".join(f"{axis} {low:.4g} to {high:.4g}" for axis, (low, high) in zip("xyz", box.T, strict=True))
