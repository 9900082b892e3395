"""The command that scores a reduced-order model."""

import logging

from abupt.cli import command
from abupt.rom.settings import Evaluate
lazy from abupt.rom.evaluation import evaluate

log = logging.getLogger("abupt.rom.evaluate")


@command("rom.evaluate", Evaluate)
def main(config: Evaluate) -> None:
    """Score a reduced-order model on snapshots that it has not seen, beside linear interpolation.

    abupt rom.evaluate model=rom cases=other.csv output=out
    """
    log.info(f"Wrote {evaluate(config)}")


if __name__ == "__main__":
    main()
