"""Signs that a study counts as quiet what its files never observed. Rows cannot prove it, so these warn."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from quakerate.catalog.model import Catalog, Period
from quakerate.core import Notice
from quakerate.sample.model import Sample

# Of four independent gaps, one is ten times the next longest in 1.4% of catalogs; of ten, in 0.01%.
SILENCE_IN_NEXT_LONGEST = 10
GAPS_FOR_A_SILENCE = 4

# Files of one search differ a little in their boxes and in their first and last rows.
COVERED_SHARE = 0.7
UNEVEN_SHARE_OF_WINDOW = 0.05
_EVENTS_TRIED = 1000


def blind_spots(sample: Sample) -> Iterator[Notice]:
    if not sample.catalog.files:
        return
    if not sample.study.continuous:
        yield from _silence(sample.catalog, sample.window)
    yield from _only_large_events(sample)
    yield from _uneven_files(sample)


def _silence(catalog: Catalog, window: Period) -> Iterator[Notice]:
    times = catalog.events["time"]
    times = times[times.between(window.start, window.end, inclusive="left")]
    gaps = np.diff(times.dt.tz_localize(None).to_numpy().view(np.int64))
    if len(gaps) >= GAPS_FOR_A_SILENCE:
        second, longest = np.argpartition(gaps, -2)[-2:]
        if gaps[longest] > SILENCE_IN_NEXT_LONGEST * gaps[second]:
            start, end = times.iloc[longest : longest + 2]
            yield Notice(
                "long_silence",
                f"The files have no row from {start.date()} to {end.date()}, "
                "far longer than any other gap, and that time counts as quiet. If a date is mistyped or "
                "rows are missing, mend the files or keep to one side with --start or --end.",
            )


def _only_large_events(sample: Sample) -> Iterator[Notice]:
    if all(file.lowest_magnitude > sample.min_magnitude for file in sample.catalog.files):
        smallest = sample.catalog.events["mag"].min()
        yield Notice(
            "only_large_events",
            f"The files have nothing below magnitude {smallest:g}, so they probably leave out smaller "
            f"earthquakes. If so, use --min-magnitude {smallest:g}.",
        )


def _uneven_files(sample: Sample) -> Iterator[Notice]:
    """Tries the study's own events in each stretch: would the files of that stretch have listed them?"""
    files, window = sample.catalog.files, sample.window
    events = sample.events.iloc[:: len(sample.events) // _EVENTS_TRIED + 1]
    drops_unplaced = sample.has_locations and sample.region.kind != "all"
    listed = [file.covers(events) & (file.box is not None or not drops_unplaced) for file in files]
    edges = {edge for file in files for edge in (file.period.start, file.period.end)}
    thin = []
    for start, end in pairwise(sorted({min(max(edge, window.start), window.end) for edge in edges})):
        active = [listed[i] for i, file in enumerate(files) if file.period.start <= start < file.period.end]
        if active and (share := np.any(active, axis=0).mean()) < COVERED_SHARE:
            thin.append((end - start, start, end, share))
    if sum(length / (window.end - window.start) for length, *_ in thin) > UNEVEN_SHARE_OF_WINDOW:
        _, start, end, share = max(thin)
        yield Notice(
            "uneven_files",
            f"The files differ in area or in magnitudes. From {start.date()} to {end.date()} they would "
            f"miss {1 - share:.0%} of earthquakes like those counted here, so the rate is too low. Give "
            "files of one search, or narrow the study to what all of them cover.",
        )
