"""Stretches with no rows that would count as quiet, though a mistyped year or lost rows made them."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from quakerate.catalog.files.extent import NEARLY_ALL
from quakerate.catalog.model import Catalog, Period, in_microseconds, lines_at, moment
from quakerate.core import DAYS_PER_YEAR, Floats, Ints
from quakerate.errors import InputError
from quakerate.study import Study

# Of four independent gaps, one is ten times the next longest in 1.4% of catalogs; of ten, in 0.01%.
SILENCE_IN_NEXT_LONGEST = 10
GAPS_FOR_A_SILENCE = 4
MOST_SILENCES = 5
# A shorter silence hardly changes the rate, and one of a few days is common before a sequence.
LEAST_SHARE_OF_WINDOW = 0.02
LEAST_DAYS = 5
# The gaps beside the window show what is ordinary, where a sequence fills the window itself.
_ROWS_BESIDE = 200
# Early records hold only the events that would be among the largest of later ones.
LARGE_QUANTILE = 0.9
# A quiet place's catalog is one short sequence and a few other events. A placeholder date lies further off.
SEQUENCE_DAYS = 90
QUIET_YEARS = 25

_DAY = 86_400_000_000
_INSTRUMENTS = np.datetime64("1900-01-01", "us").astype(np.int64)


def refuse_silences(catalog: Catalog, study: Study, window: Period, *, spare_history: bool) -> None:
    """`spare_history` lets sparse early records pass, until the check of completeness has had its say."""
    if not catalog.files or study.continuous or catalog.subset:  # a subset's source has been checked
        return
    start, end = in_microseconds(pd.Series([window.start, window.end]).dt.as_unit("us"))
    live = (catalog.events["status"] != "deleted").to_numpy()
    times, magnitudes = in_microseconds(catalog.events["time"])[live], catalog.events["mag"].to_numpy()[live]

    misplaced = np.isin(times, np.concatenate([_out_of_order(file.microseconds) for file in catalog.files]))
    rest = times[~misplaced]
    early, late = (times < rest[0]) & (start < rest[0] - _DAY), (times > rest[-1]) & (end > rest[-1] + _DAY)
    strays = times[early | late]
    if len(strays):
        raise _mistyped(catalog, strays, rest)

    # With the row on each side of the window, since an edge of it may lie in a silence.
    first, last = np.searchsorted(times, [start, end])
    beside = np.concatenate([np.diff(times[:first][-_ROWS_BESIDE:]), np.diff(times[last:][:_ROWS_BESIDE])])
    ordinary = np.quantile(beside, 0.95) if len(beside) > 20 * MOST_SILENCES else 0
    near = slice(max(first - 1, 0), last + 1)
    times, magnitudes = times[near], magnitudes[near]
    gaps = np.diff(times.clip(start, end))
    silences = _silences(gaps, least=max(SILENCE_IN_NEXT_LONGEST * ordinary, LEAST_DAYS * _DAY))
    if gaps[silences].sum() <= LEAST_SHARE_OF_WINDOW * (end - start):
        return
    if spare_history and _is_historical(times, magnitudes, silences[-1] + 1):
        return
    bulk = max(np.split(times, silences + 1), key=len)
    strays = times[(times < bulk[0]) | (times > bulk[-1])]
    if len(strays) <= MOST_SILENCES:
        lone = len(silences) == 1 and not _is_quiet_place(bulk, gaps[silences[0]])
        if lone or _fit_in_another_year(strays, bulk):
            raise _mistyped(catalog, strays, bulk)
        return
    edges = times[silences[0] : silences[0] + 2]
    raise InputError(
        f"The files have no row from {moment(edges[0]).date()} to {moment(edges[1]).date()}, far longer than "
        f"their other gaps: see {lines_at(catalog.files, edges)}. Add the missing rows or correct the dates, "
        + _way_out(bulk)
    )


def _out_of_order(times: Ints) -> Ints:
    """In a file that runs one way, the rows that leap far from their neighbours and beyond all other rows."""
    rises, falls = (int(np.sum(way * np.diff(times) > 0)) for way in (1, -1))
    if not min(rises, falls) or max(rises, falls) < NEARLY_ALL * (rises + falls):
        return times[:0]
    smooth = np.sort(sliding_window_view(np.pad(times, 2, mode="edge"), 5))[:, 2]
    nearby = np.ptp(sliding_window_view(np.pad(smooth, 3, mode="edge"), 7), axis=1)
    beyond = np.maximum(smooth.min() - times, times - smooth.max())
    return np.extract(
        beyond > np.maximum(SILENCE_IN_NEXT_LONGEST * nearby, np.diff(np.sort(smooth)).max()), times
    )


def _silences(gaps: Ints, *, least: float) -> Ints:
    """The positions of the few longest gaps, if they stand far above all the others."""
    most = min(MOST_SILENCES, len(gaps) // GAPS_FOR_A_SILENCE)
    longest = np.argsort(-gaps)[: most + 1]
    sizes = gaps[longest]
    steps = np.flatnonzero(
        (sizes[:-1] > SILENCE_IN_NEXT_LONGEST * sizes[1:]) & (sizes[1:] > 0) & (sizes[:-1] > least)
    )
    return np.sort(longest[: steps.max(initial=-1) + 1])


def _is_historical(times: Ints, magnitudes: Floats, split: int) -> bool:
    """Whether the rows before `split` are a sparse record of large events, for completeness to judge."""
    early, later = (part[np.isfinite(part)] for part in np.split(magnitudes, [split]))
    if not len(early) or len(later) < GAPS_FOR_A_SILENCE:
        return False
    quantile = 0.5 if times[split - 1] < _INSTRUMENTS else LARGE_QUANTILE
    return bool(np.median(early) > np.quantile(later, quantile))


def _is_quiet_place(bulk: Ints, silence: int) -> bool:
    return bool(np.ptp(bulk) <= SEQUENCE_DAYS * _DAY and silence <= QUIET_YEARS * DAYS_PER_YEAR * _DAY)


def _fit_in_another_year(strays: Ints, bulk: Ints) -> bool:
    """Among the others, or as their first or last."""
    margin = _DAY + 2 * np.diff(bulk).max(initial=0)
    return bool(np.all((strays - bulk[0] + margin) % (DAYS_PER_YEAR * _DAY) <= np.ptp(bulk) + 2 * margin))


def _mistyped(catalog: Catalog, strays: Ints, bulk: Ints) -> InputError:
    return InputError(
        f"{lines_at(catalog.files, strays)}: far from the other rows, which run from "
        f"{moment(bulk[0]).date()} to {moment(bulk[-1]).date()}. The time between would count as quiet. "
        f"Correct any mistyped year, {_way_out(bulk)}"
    )


def _way_out(bulk: Ints) -> str:
    start, end = moment(bulk[0]).date(), moment(bulk[-1] + _DAY).date()
    return f"or keep to --start {start} --end {end}. If that time was observed and quiet, add --continuous."
