"""A Gaussian process with a length scale for each parameter and a noise level, shared by all modes."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Kernel, Matern, WhiteKernel

SMOOTHNESS = {"gp_matern": 2.5, "gp_gaussian": np.inf}
MAX_CASES = 200  # enough to find a few scales, at a cost that grows with the cube
MAX_TARGETS = 8


def learn(name: str, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The likeliest hyperparameters, as logarithms, for the targets that vary most."""
    spread = y.std(0)
    targets = np.argsort(-spread)[:MAX_TARGETS]
    targets = targets[spread[targets] >= 1e-2 * spread.max()]
    cases = np.random.default_rng(0).permutation(len(x))[:MAX_CASES]
    x, y = x[cases], y[np.ix_(cases, targets)]

    # From a poor start, the search ends by calling all the data noise.
    kernel = _kernel(name, x)
    trial = _process(kernel, optimizer=None).fit(x, y)
    starts = [np.log([1, *[length] * x.shape[1], noise]) for length in (0.03, 0.1, 0.3, 1, 3) for noise in (1e-6, 1e-2)]
    kernel.theta = max(starts, key=trial.log_marginal_likelihood)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # cross-validation is the judge
        return _process(kernel).fit(x, y).kernel_.theta


def restore(name: str, x: np.ndarray, y: np.ndarray, hyperparameters: np.ndarray) -> GaussianProcessRegressor:
    return _process(_kernel(name, x).clone_with_theta(hyperparameters), optimizer=None).fit(x, y)


def _kernel(name: str, x: np.ndarray) -> Kernel:
    shape = Matern(np.ones(x.shape[1]), (1e-2, 1e2), nu=SMOOTHNESS[name])
    return ConstantKernel(1, (1e-2, 1e3)) * shape + WhiteKernel(1e-2, (1e-10, 1))


def _process(kernel: Kernel, **options: None) -> GaussianProcessRegressor:
    return GaussianProcessRegressor(kernel, normalize_y=True, **options)
