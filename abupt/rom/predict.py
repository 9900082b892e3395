"""The command that predicts with a reduced-order model."""

import logging

from abupt.cli import command
from abupt.rom.settings import Predict
lazy from abupt.rom.prediction import predict

log = logging.getLogger("abupt.rom.predict")


@command("rom.predict", Predict)
def main(config: Predict) -> None:
    """Predict a field, or its values at probe points, for one condition or many.

    abupt rom.predict model=rom conditions.angle=57 output=wind.vtu
    abupt rom.predict model=rom table=mission.csv probes=sensors.csv output=wind.csv
    """
    log.info(f"Wrote {predict(config)}")


if __name__ == "__main__":
    main()
