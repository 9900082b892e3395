import pytest

from abupt import scripts


@pytest.fixture
def submit(tmp_path, monkeypatch):
    """The `submit` of a user's own copy of the scripts, in the working folder."""
    monkeypatch.chdir(tmp_path)
    scripts.main([])
    return tmp_path / "launch" / "submit"
