"""The command that repeats the paper's studies."""

import logging

from abupt.cli import command
from abupt.rom.settings import Study
lazy from abupt.rom.studies import run

log = logging.getLogger("abupt.rom.study")


@command("rom.study", Study)
def main(config: Study) -> None:
    """Repeat a study of the POD paper on your snapshots: error against retained energy, depth, width, or the modes.

    abupt rom.study cases=cases.csv mesh=mesh.vtu hold_out.angle=56 free_stream=10 study=energy output=out
    """
    log.info(f"Wrote {run(config)}")


if __name__ == "__main__":
    main()
