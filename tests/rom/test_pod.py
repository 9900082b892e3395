import numpy as np

from abupt.rom import build, snapshots
from abupt.rom.pod import Pod
from abupt.rom.validation import BASELINE

ANGLES = np.arange(12.0)
FIELDS = np.random.default_rng(0).normal(size=(12, 50, 2)).cumsum(0)
LINEAR = {"regressors": ["linear"]}


def test_streamed_modes_are_those_of_the_svd(monkeypatch):
    monkeypatch.setattr(snapshots, "BLOCK_VALUES", 170)
    monkeypatch.setattr(snapshots, "MIN_BLOCK_POINTS", 1)
    rom = build(FIELDS, {"angle": ANGLES}, **LINEAR, modes=5)
    for component in range(2):
        _, values, modes = np.linalg.svd(FIELDS[..., component], full_matrices=False)
        np.testing.assert_allclose(rom.pod.singular_values[component], values)
        np.testing.assert_allclose(abs(rom.modes[5 * component :][:5] @ modes[:5].T), np.eye(5), atol=1e-5)


def test_energy_sums_singular_values_or_their_squares():
    pod = Pod(np.array([[6.0, 3, 1, 0]]), np.empty(0))
    assert [pod.counts(energy, "singular_values")[0] for energy in (0.6, 0.7, 0.95, 1)] == [1, 2, 3, 3]
    assert [pod.counts(energy, "squares")[0] for energy in (0.7, 0.95, 1)] == [1, 2, 3]


def test_cross_validation_equals_refitting_without_the_case():
    held = build(FIELDS, {"angle": ANGLES}, regressors=["spline"], modes=4).validation
    assert sorted(held.cases) == list(range(1, 11))
    for case, error, baseline in zip(held.cases, held.errors["spline"], held.errors[BASELINE], strict=True):
        rest = case != ANGLES
        refit = build(FIELDS[rest], {"angle": ANGLES[rest]}, regressors=["spline"], modes=4, folds=0)
        between = (FIELDS[case - 1] + FIELDS[case + 1]) / 2
        expected = [np.mean((field - FIELDS[case]) ** 2) ** 0.5 for field in (refit.predict(angle=case), between)]
        np.testing.assert_allclose([error, baseline], expected, rtol=1e-5)


def test_modes_of_noise_are_dropped():
    random, x = np.random.default_rng(0), np.linspace(0, 1, 40)
    signal = np.stack([x**0, x, x**2], 1) @ random.normal(size=(3, 400))
    assert build(signal + 0.02 * random.normal(size=signal.shape), {"x": x}, **LINEAR).counts.tolist() == [3]


def test_a_small_change_on_a_large_offset_survives():
    pressure = 101325 + FIELDS[..., 0]
    np.testing.assert_allclose(build(pressure, {"x": ANGLES}, **LINEAR).predict(x=ANGLES), pressure, atol=0.1)


def test_a_component_that_is_zero_stays_zero():
    flat = FIELDS * [1, 0]
    np.testing.assert_allclose(build(flat, {"x": ANGLES}, **LINEAR).predict(x=3), flat[3], atol=1e-5)
