"""What a release wrote must keep opening, with the same answers. Add a file for each new version; change none."""

from pathlib import Path

import pytest

import abupt
from tests.synthetic import ellipsoid

STORED = Path(__file__).parent / "stored"


def test_a_model_of_format_1():
    result = abupt.load(STORED / "model-1.safetensors", "cpu").predict(ellipsoid(1), alpha=2.0)
    assert [result.forces.drag, result.forces.lift] == pytest.approx([1113.83, 1479.21], rel=1e-4)
    assert result.volume([[3.0, 0.5, 0.2]])["velocity"][0] == pytest.approx([23.8771, 0.0, 0.6785], abs=1e-3)
