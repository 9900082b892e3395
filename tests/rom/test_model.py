import numpy as np
import pytest
from scipy.interpolate import LinearNDInterpolator

from abupt.rom import build, load, save
from abupt.rom.settings import REGRESSORS
from abupt.rom.validation import BASELINE
from data_pipelines.errors import InputError

SPLINE = {"regressors": ["spline"]}


def test_the_default_beats_linear_interpolation_on_a_smooth_flow(model, wind):
    rom = load(model)
    np.testing.assert_allclose(rom.predict(angle=57), wind.at(57), atol=1e-3)
    assert rom.validation.overall(rom.regressor.name) < rom.validation.overall(BASELINE) / 10


def test_lists_components_and_probes_agree_with_the_whole_field(model, wind):
    rom, points = load(model), [[0.3, 1.7, 0.2], [4, 3, 2]]
    fields = rom.predict(Angle=[57, 91])
    np.testing.assert_allclose(fields[1], rom.predict({"angle": 91}), atol=1e-5)
    np.testing.assert_allclose(fields[..., 2], rom.predict(angle=[57, 91], component=2), atol=1e-5)
    np.testing.assert_allclose(fields[0, [7, 3]], rom.at_indices([7, 3]).predict(angle=57), atol=1e-5)
    np.testing.assert_allclose(rom.at(points).predict(angle=57), wind.at(57, points), atol=1e-3)
    with pytest.raises(InputError, match=r"probe at \[9.0, 0.0, 0.0\] is outside the mesh"):
        rom.at([[1, 1, 1], [9, 0, 0]])


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({"angle": [90, 181]}, "angle=181 is outside the trained range, 0 to 180"),
        ({"angle": np.nan, "extrapolate": True}, "not a finite number"),
        ({"angle": "north"}, "must be numbers"),
        ({"angle": []}, "flat list"),
        ({"yaw": 5}, "no parameter 'yaw'. They are: angle"),
        ({}, "angle is needed"),
        ({"angle": 5, "component": 3}, r"Choose from \[0, 1, 2\]"),
    ],
)
def test_bad_conditions_are_refused(model, conditions, message):
    with pytest.raises(InputError, match=message):
        load(model).predict(**conditions)


def test_extrapolation_is_possible_and_expected_to_be_worse(model, wind):
    rom = load(model)
    np.testing.assert_allclose(rom.predict(angle=183, extrapolate=True), wind.at(183), atol=0.02)
    assert rom.error(angle=200, extrapolate=True) > 2 * rom.error(angle=175)


@pytest.mark.parametrize("regressor", ["linear", "spline", "limited_spline", "rbf_cubic", "gp_gaussian"])
@pytest.mark.parametrize("last", [345, 360])
def test_an_angle_that_goes_round_is_periodic(wind, regressor, last):
    angles = np.arange(0, last + 1, 15)
    rom = build([wind.at(angle) for angle in angles], {"angle": angles}, regressors=[regressor], folds=0)
    np.testing.assert_allclose(rom.predict(angle=[-8, 352, 712]), [wind.at(352)] * 3, atol=0.05)


@pytest.mark.parametrize(("name", "last", "periods"), [("angle", 270, {}), ("Re", 345, {}), ("yaw", 345, {"yaw": 0})])
def test_other_parameters_are_not_periodic(wind, name, last, periods):
    values = np.arange(0, last + 1, 15)
    rom = build([wind.at(value) for value in values], {name: values}, **SPLINE, periods=periods)
    with pytest.raises(InputError, match="outside the trained range"):
        rom.predict({name: 352})


def test_several_parameters_of_any_scale(wind):
    angles, reynolds = np.random.default_rng(0).random((2, 30)) * [[90], [1e6]]
    fields = [wind.at(angle)[:, 0] * (1 + number / 1e6) for angle, number in zip(angles, reynolds, strict=True)]
    conditions, queries = {"angle": angles, "Re": reynolds, "height": [2] * 30}, {"angle": [40, 50], "Re": 5e5}
    rom = build(fields, conditions, folds=3)
    np.testing.assert_allclose(rom.predict(queries), [1.5 * wind.at(angle)[:, 0] for angle in (40, 50)], atol=0.01)
    assert rom.suggest().keys() == conditions.keys()
    delaunay = LinearNDInterpolator(np.stack([angles, reynolds], 1), fields, rescale=True)
    linear = build(fields, conditions, regressors=["linear"], folds=0)
    np.testing.assert_allclose(linear.predict(queries), delaunay([40, 50], 5e5), atol=1e-4)


def test_the_limited_spline_does_not_ring_at_a_jump():
    x = np.arange(10.0)
    step, queries = (x > 4.5)[:, None] * np.ones(5), np.linspace(0, 9, 91)
    assert build(step, {"x": x}, **SPLINE).predict(x=queries).max() > 1.05
    assert build(step, {"x": x}, regressors=["limited_spline"]).predict(x=queries).max() < 1.0001


def test_the_estimate_tracks_the_error_and_points_to_the_gap():
    walk = np.random.default_rng(0).normal(size=(101, 2000)).cumsum(0)
    x = np.array([*range(0, 61, 4), *range(80, 101, 4)])
    rom, queries = build(walk[x], {"x": x}, regressors=["linear"]), np.arange(2, 60, 4)
    errors = np.mean((rom.predict(x=queries) - walk[queries]) ** 2, axis=1) ** 0.5
    np.testing.assert_allclose(rom.error(x=queries), errors, rtol=0.15)
    assert rom.error(x=20) < 1e-4
    assert rom.suggest() == pytest.approx({"x": 70})


@pytest.mark.parametrize("regressor", [name for name in REGRESSORS if name != "network"])
def test_a_saved_model_predicts_as_it_did(wind, tmp_path, regressor):
    angles = range(0, 91, 10)
    rom = build([wind.at(angle) for angle in angles], {"angle": angles}, regressors=[regressor], folds=2)
    save(rom, tmp_path)
    np.testing.assert_allclose(load(tmp_path).predict(angle=57), rom.predict(angle=57), atol=1e-6)
    assert load(tmp_path).error(angle=57) == pytest.approx(rom.error(angle=57))


def test_three_snapshots_are_enough_and_two_are_not(wind):
    fields = [wind.at(angle) for angle in (0, 10, 20)]
    np.testing.assert_allclose(build(fields, {"angle": [0, 10, 20]}).predict(angle=5), wind.at(5), atol=0.05)
    with pytest.raises(InputError, match="3 or more conditions"):
        build(fields[:2], {"angle": [0, 10]})
