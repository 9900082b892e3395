from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator, make_interp_spline

from abupt.rom import build

DATA = Path(__file__).parents[3] / "shared/data"
ANGLES = np.arange(0, 181, 2)

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not DATA.is_dir(), reason="needs ../shared/data")]


@pytest.mark.parametrize("seen", [ANGLES != 56, ANGLES % 4 == 0, ANGLES % 10 == 0], ids=["2", "4", "10"])
def test_wind_directions_against_linear_interpolation_and_the_paper(seen):
    fields = np.stack([np.load(DATA / f"mini-yaw/wind_{angle:03}.npy") for angle in ANGLES])
    default, paper = (
        build(fields[seen], {"angle": ANGLES[seen]}, **settings).predict(angle=ANGLES[~seen]) - fields[~seen]
        for settings in ({}, {"regressors": ["network"], "folds": 0, "energy": 0.8})
    )
    linear = make_interp_spline(ANGLES[seen], fields[seen], k=1)(ANGLES[~seen]) - fields[~seen]
    assert np.linalg.norm(default) <= 1.02 * np.linalg.norm(linear)
    assert np.linalg.norm(default) <= 2 / 3 * np.linalg.norm(paper)


@pytest.mark.parametrize("field", ["p", "wn"])
def test_a_moving_shock_against_thin_plate_splines(field):
    folder = DATA / "public/snapshots/airfoil_transonic"
    x, fields = np.load(folder / "params.npy"), np.load(folder / f"snapshots_{field}_airfoil.npy")
    seen = np.arange(100) % 10 != 5
    default = build(fields[seen], {"alpha": x[seen, 0]}).predict(alpha=x[~seen, 0])
    peer = RBFInterpolator(x[seen], fields[seen])(x[~seen])
    assert np.linalg.norm(default - fields[~seen]) <= np.linalg.norm(peer - fields[~seen])
