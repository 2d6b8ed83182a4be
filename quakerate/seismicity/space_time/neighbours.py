"""Each event's likeliest parents, found in time that grows as n log n.

In cells of many sizes, an event's neighbours are the last few events before it, and the last large ones. So
they are near or recent or large, and no later event changes them.
"""

import numpy as np
from numpy.typing import NDArray

from quakerate.seismicity.space_time.history import History

_CELLS_KM = 0.25 * 2.2 ** np.arange(12)
_LATEST = 3
# In the wider cells, also the last event this far above the floor.
_LARGE = {4: 1.0, 5: 2.0, 6: 1.5, 7: 3.0, 8: 2.5, 9: 3.5, 10: 3.0, 11: 4.0}
# Irrational steps shift each grid, so that no two share an edge.
_SHIFT = np.sqrt([[2.0], [3.0], [5.0]])


def earlier_neighbours(history: History) -> NDArray[np.int32]:
    """A row of different indices for each event, with -1 in the empty places."""
    n = len(history)
    found = np.full((_CELLS_KM.size * _LATEST + len(_LARGE), n), -1, np.int32)
    columns, places = iter(found), np.arange(n)
    for level, km in enumerate(_CELLS_KM):
        x, y, z = np.floor(history.points / km + (level + 1) * _SHIFT).astype(np.int64)
        # One sort of plain integers orders by cell and then by time. Cells that share a hash do no harm.
        cell = (x * 73_856_093 + y * 19_349_663_111 + z * 83_492_791_007) & (2**36 - 1)
        keys = np.sort(cell << 26 | places)
        cell, order = keys >> 26, keys & (2**26 - 1)
        for lag in range(1, _LATEST + 1):
            next(columns)[order[lag:]] = np.where(cell[lag:] == cell[:-lag], order[:-lag], -1)
        if level in _LARGE:
            large = history.magnitudes[order] >= history.floor + _LARGE[level]
            last = np.maximum.accumulate(places * large)[:-1]
            next(columns)[order[1:]] = np.where(large[last] & (cell[last] == cell[1:]), order[last], -1)
    rows = np.ascontiguousarray(found.T)
    rows.sort(axis=1)
    rows[:, :-1][rows[:, :-1] == rows[:, 1:]] = -1
    return rows
