import pytest

from indexer.readers import Fields, Unreadable, read_upload


@pytest.fixture
def read():
    """Everything that a file of this name and content gives."""

    def read(name, content, *fields, **options):
        data = content.encode() if isinstance(content, str) else content
        return list(read_upload(name, data, Fields.parse(fields), **options))

    return read


@pytest.fixture
def read_one(read):
    def read_one(*arguments, **options):
        (document,) = read(*arguments, **options)
        assert not isinstance(document, Unreadable), str(document)
        return document

    return read_one


@pytest.fixture
def refusal(read):
    def refusal(*arguments, **options):
        (item,) = read(*arguments, **options)
        assert isinstance(item, Unreadable), item
        return str(item)

    return refusal
