import pytest


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a folder and a cache of its own, and no network until it starts a server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SWITCHBACK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SWITCHBACK_OFFLINE", "1")
