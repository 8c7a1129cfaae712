import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """No test sees the data that the user has stored."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("POLYFORMULA_CACHE", str(folder))
    return folder / "data"
