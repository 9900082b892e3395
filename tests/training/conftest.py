import pytest


@pytest.fixture
def tiny(wings):
    """Overrides for six steps of a tiny model, with a validation after the third and the last."""
    from tests.synthetic import TINY

    return [*wings, *TINY]


@pytest.fixture
def splits(wings):
    from abupt.cli import configure
    from abupt.prepare import PrepareConfig
    from data_pipelines.prepare import prepare

    return prepare(configure("prepare", PrepareConfig, wings).dataset)[1]
