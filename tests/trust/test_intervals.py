import numpy as np
import pytest

from abupt.trust.intervals import Intervals, half_width


@pytest.mark.parametrize(("count", "law"), [(4, "normal"), (8, "normal"), (9, "laplace"), (49, "standard_cauchy")])
def test_nine_in_ten_new_errors_lie_within(count, law):
    errors = np.abs(getattr(np.random.default_rng(0), law)(size=(4000, count + 1)))
    assert np.mean([new <= half_width(np.array(known), 0.9) for new, *known in errors]) == pytest.approx(0.9, abs=0.015)


def test_an_ensemble_is_calibrated_by_its_mean_on_the_cases_that_all_held_out():
    high, low = ({str(case): [[1.0, 5.0], [1.0, lift]] for case in range(9)} for lift in (5.5, 4.7))
    bounds = Intervals.of([high | {"other": [[1, 5], [9, 9]]}, low]).around(100, 500, dynamic_pressure=100)
    assert bounds == pytest.approx({"drag_low": 100, "drag_high": 100, "lift_low": 490, "lift_high": 510})
    assert Intervals.of([high, {"0": low["0"]}]) is None
