"""The paper's studies: its networks on one held-out case, as more and more of the modes' energy is retained."""

import resource
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter

import numpy as np

from abupt.page import Page
from abupt.rom import figures
from abupt.rom.building import distinct
from abupt.rom.mesh import with_arrays, write_grid
from abupt.rom.pod import Pod, by_component, decompose, inner_products, mode_blocks
from abupt.rom.regressor import Regressor
from abupt.rom.scores import LINEAR, between_snapshots, paper_errors, unit_label
from abupt.rom.settings import Network, Study
from abupt.rom.snapshots import Snapshots, open_snapshots
from abupt.rom.space import Space, by_name
from abupt.rom.storage import write_modes
from abupt.rom.threads import serial_blas
from data_pipelines.errors import require
from data_pipelines.progress import progress
from data_pipelines.tables import write_table


@dataclass(frozen=True)
class Trial:
    """One component, decomposed, and its held-out case."""

    label: str
    space: Space
    x: np.ndarray
    coefficients: np.ndarray  # (n, 1, m), of the training cases
    modes: np.ndarray
    counts: dict[float, int]  # modes, by retained energy
    query: np.ndarray
    true: np.ndarray
    linear: np.ndarray
    projected: np.ndarray  # (m,), the best coefficients there are

    def errors(self, coefficients: np.ndarray, count: int) -> np.ndarray:
        return self.true - coefficients[:count].astype(np.float32) @ self.modes[:count]

    def train(self, network: Network, count: int) -> Regressor:
        return Regressor.fit("network", self.space, self.x, self.coefficients, np.array([count]), network)


def run(config: Study) -> Path:
    page = Page(config.output, f"Reduced-order model: the {config.study} study")
    with open_snapshots(config) as listed, tempfile.TemporaryDirectory(prefix="abupt-") as scratch, serial_blas():
        space = Space.around(listed.parameters, listed.values, {})
        snapshots = distinct(listed, space)
        available = range(snapshots.field.components)
        components = config.components or list(available)
        require(set(components) <= set(available), f"components must be among {list(available)}.")
        held = _held_out(snapshots, config.hold_out)
        cases = np.arange(len(snapshots))
        basis = cases if config.modes_from == "all" else cases[~held]

        start = perf_counter()
        gram = inner_products(snapshots)
        pod = decompose(gram[:, basis[:, None], basis])
        counts = np.minimum(pod.ranks, config.pictures) if config.study == "modes" else pod.ranks
        blocks = mode_blocks(snapshots.take(basis), pod, counts)
        stacked = write_modes(Path(scratch, "modes.npy"), blocks, (int(counts.sum()), snapshots.field.points))
        modes, svd_seconds = by_component(stacked, counts), (perf_counter() - start) / len(available)

        page.text(f"{len(basis)} snapshots of shape {snapshots.field.shape} are decomposed, with no mean removed.")
        _spectrum(page, config, pod, snapshots.field.labels)
        if config.study == "modes":
            _pictures(page, snapshots, {component: modes[component] for component in components})
            return page.write()

        test, training = int(held.argmax()), snapshots.take(cases[~held])
        space = Space.around(training.parameters, training.values, {})
        x, query = space.unit(training.values), space.unit(snapshots.values[held])
        linear = between_snapshots(training, space, snapshots.values[test])
        trials = [
            Trial(
                label=snapshots.field.labels[c],
                space=space,
                x=x,
                coefficients=pod.coefficients[~held[basis]][:, [c]],
                modes=modes[c],
                counts={energy: pod.counts(energy, config.energy_of)[c] for energy in sorted(config.energies)},
                query=query,
                true=snapshots.read(test)[:, c],
                linear=linear[:, c],
                projected=pod.recipes[c] @ gram[c, basis, test],
            )
            for c in components
        ]
        page.heading("Errors")
        shaped = "but shapes the modes, as in the paper" if config.modes_from == "all" else "and out of the modes"
        page.text(f"{snapshots.names[test]} is held out of the networks' training {shaped}.")
        _compare(page, config, snapshots, trials, svd_seconds)
    return page.write()


def _held_out(snapshots: Snapshots, conditions: dict[str, float]) -> np.ndarray:
    """A mask of the one case with `conditions`, or of none if none are given."""
    held = np.full(len(snapshots), bool(conditions))
    for name, value in by_name(conditions, snapshots.parameters).items():
        held &= np.isclose(snapshots.values[:, snapshots.parameters.index(name)], value, rtol=1e-6, atol=0)
    require(held.sum() == bool(conditions), f"hold_out matches {held.sum()} cases. Give the conditions of one.")
    return held


def _spectrum(page: Page, config: Study, pod: Pod, labels: list[str]) -> None:
    rows = [
        {"energy, %": 100 * energy} | dict(zip(labels, pod.counts(energy, config.energy_of), strict=True))
        for energy in sorted(config.energies)
    ]
    write_table(config.output / "modes.csv", rows)
    page.heading("Spectrum")
    page.table(rows, f"Table 1. Modes that hold a share of the sum of {figures.ENERGY_LABELS[config.energy_of]}.")
    page.figure("spectrum", figures.spectrum(pod, labels, config.energy_of), "Each component's modes.")


def _pictures(page: Page, snapshots: Snapshots, modes: dict[int, np.ndarray]) -> None:
    field = snapshots.field
    arrays: dict[str, np.ndarray] = {}
    page.heading("Modes")
    for component, leading in modes.items():
        named = {f"mode {number}": np.array(mode) for number, mode in enumerate(leading, 1)}
        figure = figures.pictures(named, snapshots.mesh, field.location)
        page.figure(f"modes_{component}", figure, f"The leading modes of {field.labels[component]}.")
        arrays |= {f"{field.labels[component]} {name}": mode for name, mode in named.items()}
    _write_fields(page.folder / "modes.vtu", snapshots, arrays)


def _compare(page: Page, config: Study, snapshots: Snapshots, trials: list[Trial], svd_seconds: float) -> None:
    """Tables 2 and 3 of the paper, its figures 9 and 12 to 14, and the error fields of its figure 11."""
    rows, costs, fields = [], [], {}
    shown = next((label for label, network in config.networks.items() if network == config.network), None)
    shown = shown or next(iter(config.networks))
    trials[0].train(replace(config.network, epochs=1), 1)  # compile before timing

    def record(trial: Trial, model: str, energy: float, error: np.ndarray) -> None:
        row = {"model": model, "component": trial.label, "energy": energy, "modes": trial.counts[energy]}
        rows.append(row | paper_errors(error, config.free_stream))
        if model == shown and snapshots.mesh is not None:
            fields[f"{trial.label} error at {100 * energy:g} %"] = error

    work = [(trial, *entry) for trial in trials for entry in config.networks.items()]
    for trial, label, network in progress(work, "Studying"):
        seconds: dict[str, list[float]] = defaultdict(list)
        for energy, error in _network_errors(trial, network, seconds):
            record(trial, label, energy, error)
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        means = {f"{stage}, s": np.mean(times) for stage, times in seconds.items()}
        costs.append({"model": label, "component": trial.label, "SVD, s": svd_seconds, **means, "memory, GB": memory})
    for trial in trials:
        for energy, count in trial.counts.items():
            record(trial, "projection", energy, trial.errors(trial.projected, count))
            record(trial, LINEAR, energy, trial.true - trial.linear)

    write_table(config.output / "errors.csv", rows)
    write_table(config.output / "costs.csv", costs)
    _write_fields(config.output / "errors.vtu", snapshots, fields)
    unit = unit_label(config.free_stream)
    caption = "Projection gives the least RMS error that the retained modes allow. Interpolation uses whole snapshots."
    page.figure("errors", figures.error_by_energy(rows, unit), caption)
    page.table(_wide([row for row in rows if row["model"] == shown]), f"Table 2. Error{unit} of {shown}.")
    page.heading("Costs")
    page.table(costs, "Table 3. The SVD is a component's share, and memory is the process's peak so far.")


def _network_errors(
    trial: Trial, network: Network, seconds: dict[str, list[float]]
) -> Iterator[tuple[float, np.ndarray]]:
    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        start = perf_counter()
        yield
        seconds[stage].append(perf_counter() - start)

    predictions = {}
    for energy, count in trial.counts.items():
        outputs = count if network.formulation == "retained_modes" else max(trial.counts.values())
        if outputs not in predictions:
            with timed("training"):
                regressor = trial.train(network, outputs)
            with timed("prediction"):
                predictions[outputs] = regressor(trial.query).ravel()
        with timed("reconstruction"):
            error = trial.errors(predictions[outputs], count)
        yield energy, error


def _wide(rows: list[dict]) -> list[dict]:
    """A row for each energy, with the components side by side."""
    table: dict[float, dict] = defaultdict(dict)
    for row in rows:
        table[row["energy"]] |= {f"{row['component']} {name}": row[name] for name in ("max", "rms", "average")}
    return [{"energy, %": 100 * energy} | errors for energy, errors in table.items()]


def _write_fields(path: Path, snapshots: Snapshots, arrays: dict[str, np.ndarray]) -> None:
    if snapshots.mesh is not None and snapshots.field.location:
        write_grid(path, with_arrays(snapshots.mesh, snapshots.field.location, arrays))
