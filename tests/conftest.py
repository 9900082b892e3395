"""Fixtures that are built once and must not be changed. Imports are local: the GPU tests need no VTK or Hydra."""

import pytest


@pytest.fixture(scope="session")
def wings(tmp_path_factory):
    """Overrides for a data set of five made-up wings, already converted."""
    from abupt import prepare
    from tests.synthetic import write_wing

    root = tmp_path_factory.mktemp("wings")
    for number in range(1, 6):
        write_wing(root / "source", number)
    overrides = ["dataset=shift_wing_m085", f"dataset.source={root / 'source'}", f"dataset.store={root / 'store'}"]
    prepare.main(overrides)
    return overrides


@pytest.fixture(scope="session")
def run(wings, tmp_path_factory):
    """The folder of a tiny model trained on `wings`."""
    from abupt import train
    from tests.synthetic import TINY

    folder = tmp_path_factory.mktemp("run")
    train.main([*wings, *TINY, "trainer.max_steps=120", f"run_dir={folder}"])
    return folder
