"""How much one reading takes in, over all of its files."""

import threading

from quakerate.errors import InputError

MAX_ROWS = 2_000_000
MAX_BYTES = 500_000_000
# Of a sheet or a JSON file, which are loaded whole. With the longest line, this bounds the memory.
MAX_CELLS = 30_000_000
MAX_LINE_BYTES = 1_000_000


class Budget:
    """Spent before the memory is, so that too large an input is refused early. Threads share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rows = 0
        self._size = 0

    def spend(self, name: str, *, rows: int = 0, size: int = 0) -> None:
        with self._lock:
            self._rows += rows
            self._size += size
        if self._rows > MAX_ROWS or self._size > MAX_BYTES:
            limit = f"{MAX_ROWS:,} rows" if self._rows > MAX_ROWS else f"{MAX_BYTES / 1e6:,g} MB unpacked"
            raise InputError(
                f"With {name}, the input passes the limit of {limit}. "
                "Export a smaller area, fewer years or larger magnitudes."
            )
