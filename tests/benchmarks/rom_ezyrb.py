"""The reduced-order model beside EZyRB: python tests/benchmarks/rom_ezyrb.py DATA [speed|error]

EZyRB is no dependency; run this where `pip install --no-deps ezyrb future` has been added to the project's packages.
DATA holds mini-yaw/ and public/snapshots/airfoil_transonic/.
"""

import contextlib
import io
import statistics
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import torch
from ezyrb import ANN, GPR, POD, RBF, Database, ReducedOrderModel
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

import abupt.rom

FOLDS = 10
PEERS = {
    "RBF": RBF,
    "GPR": GPR,  # as it comes; on the aerofoil its error is some sixty times RBF's, hence the next
    "GPR, Matérn": lambda: GPR(ConstantKernel() * Matern(0.05, (1e-2, 10), nu=1.5), False, optimization_restart=0),
    "ANN": lambda: ANN([64, 64], torch.nn.Tanh(), 2000, lr=0.01),
}


def data_sets(data):
    """Parameters are scaled to 0..1 for both, as EZyRB's network and Gaussian process need."""
    aerofoil = data / "public/snapshots/airfoil_transonic"
    angles = np.load(aerofoil / "params.npy")[:, 0]
    for name in ("p", "wn"):
        yield f"aerofoil {name}", angles / angles.max(), np.load(aerofoil / f"snapshots_{name}_airfoil.npy")
    files = sorted(data.glob("mini-yaw/wind_*.npy"))
    yield "mini-yaw", np.array([int(file.stem[5:]) / 180 for file in files]), np.stack(list(map(np.load, files)))


def ours(x, fields, **settings):
    rom = abupt.rom.build(fields, {"x": x}, **settings)
    return lambda queries: rom.predict(x=queries, extrapolate=True)


def their_model(x, fields, regressor):
    torch.manual_seed(0)
    np.random.seed(0)
    return ReducedOrderModel(Database(x[:, None], fields.reshape(len(x), -1)), POD(), PEERS[regressor]())


def theirs(x, fields, regressor):
    model = their_model(x, fields, regressor)
    with contextlib.redirect_stdout(io.StringIO()):
        model.fit()
    return lambda queries: model.predict(queries[:, None])


def theirs_scaled(x, fields, **options):
    """With the mean removed and coefficients of order one, without which the network learns nothing."""
    mean = fields.mean(0)
    scale = np.linalg.norm(fields - mean) / len(x) ** 0.5
    predict = theirs(x, (fields - mean) / scale, **options)
    return lambda queries: predict(queries) * scale + mean.ravel()


def cross_validated(fit, x, fields):
    """EZyRB's measure, the mean relative L2 error, on every tenth case. Our own choices are redone in each fold."""
    errors = []
    for start in range(FOLDS):
        held = np.arange(len(x)) % FOLDS == start
        true = fields[held].reshape(held.sum(), -1)
        predicted = fit(x[~held], fields[~held])(x[held]).reshape(true.shape)
        errors += list(np.linalg.norm(predicted - true, axis=1) / np.linalg.norm(true, axis=1))
    return np.mean(errors)


def compare_errors(x, fields):
    print(f"  default: {cross_validated(ours, x, fields):.5f}")
    for regressor, fit in {"RBF": theirs, "GPR, Matérn": theirs_scaled, "ANN": theirs_scaled}.items():
        error = cross_validated(partial(fit, regressor=regressor), x, fields)
        print(f"  EZyRB {regressor}: {error:.5f}", flush=True)


def seconds(call):
    """The median of as many calls as fit in a second."""
    times = []
    while sum(times) < 1:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare_speed(x, fields):
    same = {"regressors": ["rbf_thin_plate_spline"]}  # EZyRB's default RBF, on all modes
    our_fit, their_fit = partial(ours, x, fields, **same, folds=0), partial(theirs, x, fields, "RBF")
    one, many = np.array([0.505]), np.linspace(0.1, 0.9, 100)
    work = {
        "fit": (our_fit, their_fit),
        "predict 1": (partial(our_fit(), one), partial(their_fit(), one)),
        "predict 100": (partial(our_fit(), many), partial(their_fit(), many)),
        "cross-validate RBF and fit": (
            partial(ours, x, fields, **same),
            lambda: (their_model(x, fields, "RBF").kfold_cv_error(FOLDS), their_fit()),
        ),
        "the default, against cross-validating RBF and GPR": (
            partial(ours, x, fields),
            lambda: [their_model(x, fields, name).kfold_cv_error(FOLDS) for name in ("RBF", "GPR")],
        ),
    }
    for name, calls in work.items():
        our_time, their_time = map(seconds, calls)
        print(f"  {name}: {1e3 * our_time:.4g} ms against {1e3 * their_time:.4g} ms, {their_time / our_time:.1f}x")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    comparisons = {"speed": compare_speed, "error": compare_errors}
    for name, x, fields in data_sets(Path(sys.argv[1])):
        print(name)
        for comparison in sys.argv[2:] or comparisons:
            comparisons[comparison](x, fields)
