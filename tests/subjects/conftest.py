import pytest

from indexer.subjects.build import build_vocabulary


@pytest.fixture
def saved(tmp_path):
    def save(content, name="vocabulary"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def built(saved):
    return lambda content, language=None: build_vocabulary(saved(content), language)
