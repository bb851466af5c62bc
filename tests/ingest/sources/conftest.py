import pytest

from ingest.settings import SourceSettings
from ingest.sources.fetch import fetch


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def opened(cache):
    def open_source(location, reuse=False, **settings):
        return fetch(SourceSettings(location=str(location), **settings), cache, reuse=reuse)

    return open_source


@pytest.fixture
def texts(opened):
    """Fetches a source, and returns the text of each file."""

    def read_all(location, **settings):
        with opened(location, **settings) as files:
            return {name: files.read(name).decode() for name in files.stamps}

    return read_all


@pytest.fixture
def write():
    def write_all(top, files):
        for name, text in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text, newline="")
        return top

    return write_all
