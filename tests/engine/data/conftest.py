import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """An empty cache, so that no test sees or touches the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("LINEARLENS_CACHE", str(folder))
    return folder
