import numpy as np
import pytest
from scipy.stats import spearmanr

from abupt.evaluation.metrics import field_errors, force_errors


def test_field_errors_on_gauge_and_on_absolute_pressure():
    errors = field_errors(np.array([3.0, -4.0]), np.array([4.0, -4.0]), level=100)
    expected = {"mae": 0.5, "rel_l1": 1 / 7, "rel_l2": 1 / 5, "rel_l1_absolute": 1 / 199}
    assert errors == pytest.approx(expected | {"rel_l2_absolute": 1 / np.hypot(103, 96)})


def test_force_errors():
    true, predicted = np.array([10.0, 20, 30, 40]), np.array([11.0, 31, 30, 38])
    expected = {"r2": 1 - 126 / 500, "median_rel_error": 0.075, "max_rel_error": 0.55, "sign_agreement": 5 / 6}
    assert force_errors(true, predicted) == pytest.approx(
        expected | {"rank_correlation": spearmanr(true, predicted)[0]}
    )


def test_what_one_case_cannot_show_is_left_empty():
    errors = force_errors(np.array([10.0]), np.array([11.0]))
    assert [errors[key] for key in ("r2", "rank_correlation", "sign_agreement")] == [None] * 3
