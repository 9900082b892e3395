"""The command that fits a reduced-order model."""

import functools
import logging

from abupt.cli import command
from abupt.rom.settings import Fit
lazy from abupt.rom import building, reports, storage
lazy from abupt.rom.snapshots import open_snapshots
lazy from abupt.rom.threads import serial_blas

log = logging.getLogger("abupt.rom.fit")


@command("rom.fit", Fit)
def main(config: Fit) -> None:
    """Fit a reduced-order model to snapshots of one field on one mesh, and report its cross-validated error.

    abupt rom.fit cases=cases.csv mesh=mesh.vtu output=rom
    """
    with open_snapshots(config) as snapshots, storage.draft_modes(config.output) as modes, serial_blas():
        rom = building.fit(snapshots, config, functools.partial(storage.write_modes, modes))
    storage.complete(config.output, rom, config.cases)
    for sentence in reports.summary(rom):
        log.info(sentence)
    log.info(f"Wrote the model and {reports.fit_page(config.output, rom, config.energy_of)}")


if __name__ == "__main__":
    main()
