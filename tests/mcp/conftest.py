import pytest


@pytest.fixture(autouse=True)
def _own_cache(_own_surroundings, monkeypatch, tmp_path):
    monkeypatch.setenv("KEPTWORD_CACHE", str(tmp_path / "cache"))
