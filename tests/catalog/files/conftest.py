import pytest

from quakerate.catalog.files.reading import read_catalog


@pytest.fixture
def read(tmp_path):
    """Writes each text or bytes to a file of its own (a.csv, b.csv, ...) and reads them together."""

    def write_and_read(*contents, **options):
        paths = [tmp_path / f"{letter}.csv" for letter in "abcdefgh"[: len(contents)]]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_catalog(*paths, **options)

    return write_and_read
