"""What a fit says about itself."""

from pathlib import Path

from abupt.page import Page
from abupt.rom import figures
from abupt.rom.model import Rom
from abupt.rom.scores import LINEAR
from abupt.rom.validation import BASELINE
from data_pipelines.tables import write_table


def summary(rom: Rom) -> list[str]:
    space, name = rom.space, rom.regressor.name
    ranges = [
        f"{parameter} from {low:g} to {high:g}" + (f" (period {period:g})" if period else "")
        for parameter, low, high, period in zip(space.names, space.low, space.high, space.periods, strict=True)
    ]
    sentences = [
        f"{len(rom.regressor.x)} snapshots of shape {rom.field.shape}, with {', '.join(ranges)}.",
        f"The model is {name} on {' + '.join(map(str, rom.counts))} modes.",
    ]
    if held := rom.validation:
        suggestion = ", ".join(f"{parameter}={value:.6g}" for parameter, value in rom.suggest().items())
        sentences += [
            f"Its cross-validated RMS error is {held.overall(name):.4g}; {LINEAR}'s is {held.overall(BASELINE):.4g}.",
            f"Most worth simulating next: {suggestion}.",
        ]
    return sentences


def fit_page(folder: Path, rom: Rom, energy_of: str) -> Path:
    page = Page(folder, f"Reduced-order model of {rom.field.name}")
    page.text(" ".join(summary(rom)))
    if held := rom.validation:
        page.heading("Cross-validation")
        rows = [
            {
                "regressor": f"{LINEAR} of whole snapshots" if name == BASELINE else name,
                "RMS error": held.overall(name),
                "worst case": held.errors[name].max(),
                "over linear": held.overall(name) / held.overall(BASELINE) if held.overall(BASELINE) else None,
            }
            for name in sorted(held.errors, key=held.overall)
        ]
        write_table(folder / "validation.csv", rows)
        page.table(rows, "In the field's units. A held-out case shapes neither the modes nor the regressor.")
        first = rom.space.varied.argmax()
        places = rom.space.physical(rom.regressor.x[held.cases])[:, first]
        errors = {rom.regressor.name: held.errors[rom.regressor.name], LINEAR: held.errors[BASELINE]}
        figure = figures.error_by_case(rom.space.names[first], places, errors, "")
        page.figure("validation", figure, "The error on each case while it was held out.")
    else:
        (folder / "validation.csv").unlink(missing_ok=True)  # an earlier fit's
        page.text("It was not cross-validated. `abupt rom.evaluate` compares it with linear interpolation.")
    page.heading("Spectrum")
    energies = rom.pod.cumulative_energy(energy_of)
    page.table(
        [
            {"component": label, "modes kept": count, "of": rank, "energy kept, %": 100 * energy[count - 1]}
            for label, count, rank, energy in zip(rom.field.labels, rom.counts, rom.pod.ranks, energies, strict=True)
        ],
        f"Energy is the sum of {figures.ENERGY_LABELS[energy_of]}. No mean is removed.",
    )
    page.figure("spectrum", figures.spectrum(rom.pod, rom.field.labels, energy_of), "Each component's modes.")
    return page.write()
