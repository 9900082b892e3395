"""Cross-validation in which a held-out case shapes neither the modes nor the regressor."""

from dataclasses import dataclass

import numpy as np

from abupt.rom.pod import Pod, decompose
from abupt.rom.regressor import Regressor
from abupt.rom.settings import Method
from abupt.rom.space import Space
from abupt.rom.uncertainty import gaps
from data_pipelines.errors import InputError, require
from data_pipelines.progress import progress

BASELINE = "baseline"  # linear interpolation of whole snapshots, however the modes are cut
# Dropping a mode also spoils the snapshots themselves, which no held-out case shows. So it must clearly pay, by
# this share of the squared error, or cost next to nothing.
CLEAR_GAIN = 0.02
NEGLIGIBLE = 1e-3


@dataclass(frozen=True)
class Validation:
    """What the held-out cases showed. Errors are root mean squares over all points and components."""

    cases: np.ndarray
    gaps: np.ndarray  # how far each was from its fold's training cases
    errors: dict[str, np.ndarray]  # of each case, by regressor

    def overall(self, name: str) -> float:
        return float(np.sqrt(np.mean(self.errors[name] ** 2)))

    @property
    def winner(self) -> str:
        """The regressor of least error. A near tie goes to the one listed first."""
        overall = {name: self.overall(name) for name in self.errors if name != BASELINE}
        return next(name for name, error in overall.items() if error <= (1 + NEGLIGIBLE) * min(overall.values()))


def fixed_counts(pod: Pod, method: Method) -> np.ndarray:
    """The modes that the settings keep of each component: all, unless they name a count or an energy."""
    if method.energy:
        return pod.counts(method.energy, method.energy_of)
    return np.minimum(pod.ranks, method.modes) if method.modes else pod.ranks


def chosen_counts(pod: Pod, method: Method, best: np.ndarray, squared_error: float) -> np.ndarray:
    """The `best` counts, less the modes that are lost in a prediction's sum of squared errors."""
    if method.modes or method.energy:
        return fixed_counts(pod, method)
    tails = np.cumsum(pod.singular_values[:, ::-1] ** 2, axis=1) / len(pod.coefficients)
    return np.minimum(best, (tails > NEGLIGIBLE * squared_error / len(tails)).sum(1).clip(1))


def cross_validate(
    gram: np.ndarray, points: int, space: Space, x: np.ndarray, method: Method
) -> tuple[Validation, dict[str, np.ndarray]]:
    """The errors of each regressor that suits the data, and the number of modes (c,) at which it does best."""
    folds = _folds(space, x, method.folds)
    smallest = len(x) - max(map(len, folds))
    curves: dict[str, list[np.ndarray]] = {name: [] for name in method.regressors}
    baseline, distances, refusal = [], [], ""
    for held in progress(folds, "Cross-validating"):
        kept = np.setdiff1d(range(len(x)), held)
        pod = decompose(gram[:, kept[:, None], kept])
        counts = fixed_counts(pod, method)
        true = np.moveaxis(pod.recipes @ gram[:, kept[:, None], held], -1, 0)
        unreachable = (gram[:, held, held].T - (true**2).sum(-1)).clip(0)
        # A last entry for the whole fold, where the folds differ in size.
        cuts = np.minimum(np.append(np.arange(smallest), len(x)), counts[:, None] - 1)
        for name in list(curves):
            try:
                predicted = Regressor.fit(name, space, x[kept], pod.coefficients, counts, method.network)(x[held])
            except InputError:
                raise
            except ValueError as error:
                refusal = f"{name} does not suit these cases ({error})"
                del curves[name]
            else:
                squares = unreachable[..., None] + _truncation_errors(predicted, true)
                curves[name].append(np.take_along_axis(squares, cuts[None], -1))
        between = Regressor("linear", space, x[kept], pod.coefficients, {})(x[held])
        baseline.append((unreachable + ((between - true) ** 2).sum(-1)).sum(1))
        distances.append(gaps(space, x[kept], x[held]))
    require(curves, f"{refusal}. Add cases, or set regressors=[linear].")

    errors, best_counts = {BASELINE: np.concat(baseline)}, {}
    for name, parts in curves.items():
        curve = np.concat(parts)
        best = np.full(len(gram), smallest) if method.modes or method.energy else _best_cuts(curve)
        errors[name] = curve[:, range(len(gram)), best].sum(1)
        best_counts[name] = np.where(best < smallest, best + 1, len(x))
    errors = {name: np.sqrt(squares / (points * len(gram))) for name, squares in errors.items()}
    return Validation(np.concat(folds), np.concat(distances), errors), best_counts


def _best_cuts(curve: np.ndarray) -> np.ndarray:
    """Where to cut each component, given squared errors (cases, c, cuts): last, unless less gains beyond chance."""
    best = curve.sum(0).argmin(1)
    gains = curve[..., -1] - curve[:, range(len(best)), best]
    needed = np.maximum(CLEAR_GAIN * curve[..., -1].sum(0), 2 * np.linalg.norm(gains, axis=0))
    return np.where(gains.sum(0) > needed, best, curve.shape[-1] - 1)


def _truncation_errors(predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """The squared error of keeping 1, 2, ... modes: the misses on those kept, and the whole of those dropped."""
    dropped = np.zeros_like(true)
    dropped[..., :-1] = np.cumsum(true[..., :0:-1] ** 2, axis=-1)[..., ::-1]
    return np.cumsum((predicted - true) ** 2, axis=-1) + dropped


def _folds(space: Space, x: np.ndarray, count: int) -> list[np.ndarray]:
    """Along one parameter a fold takes every `count`th case, never an end: the model will not be extrapolating."""
    if x.shape[1] > 1:
        order = np.lexsort(x.T)[np.random.default_rng(0).permutation(len(x))]
    else:
        order = x[:, 0].argsort() if space.circular[0] else x[:, 0].argsort()[1:-1]
    return [order[start::count] for start in range(min(count, len(order)))]
