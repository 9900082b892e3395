"""Measure a trained model's force errors on its validation cases, and keep them in its file."""

from pathlib import Path

from abupt import ranks
from abupt.evaluation.scoring import forces_from_geometry, some_of
from abupt.network import Network
from data_pipelines.store import Store


def calibrate(network: Network, store: Store, file: Path) -> None:
    setup = network.setup
    if setup.calibration or setup.anchors != "cad":
        return

    def measure(name: str) -> list[list[float]]:
        facts = store.facts(name)
        pressure = facts.freestream.dynamic_pressure
        both = facts.forces, forces_from_geometry(network, store, name)
        return [[forces["drag"] / pressure, forces["lift"] / pressure] for forces in both]

    names = some_of(setup.splits["validation"])
    setup.calibration = dict(zip(names, ranks.share(measure, names, "calibrating"), strict=True))
    ranks.on_first(lambda: setup.save(network.model, file))
