"""Has it changed? The story of the rate where it has, and else the verdict on the last year."""

from collections.abc import Iterator
from itertools import groupby

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings import wording as say
from quakerate.findings.answers.how_often import Paces
from quakerate.findings.answers.told import CANNOT_TELL, Told, month, place
from quakerate.findings.magnitudes import TICK
from quakerate.findings.rate_change import DatedPeriod
from quakerate.findings.this_year import ThisYear
from quakerate.findings.wiring import Results
from quakerate.seismicity.rate.periods import LEAST_RATIO
from quakerate.seismicity.rate.recent import RECENT_DAYS

_LAST_YEAR = f"The last {RECENT_DAYS} days had"
_PROVISIONAL = "Recent records are provisional, and an unusual year does not predict a large earthquake."


def changed(r: Results) -> Told:
    change = r.rate_change
    events = f"{say.magnitude(r.study.min_magnitude)}+ earthquakes in {place(r)}"
    standing = _standing_out(r) if change.verdict == "no_change" or change.present else None
    # "Fell" would belie a year at the top of the record.
    belied = standing and standing[2] and change.periods[-1].change == "fell"
    if change.present and not belied:
        bold, then = _story(r), _then_and_now(r)
        claim = f"The {'' if then else 'underlying '}rate of {events} {bold}{then}."
        details = " ".join(_about_the_periods(r, hidden=not then))
        return Told(claim, details, "rate_change-periods", "The periods", bold)

    year = f"year to {say.date(r.study.end - TICK, r.study.timezone)}"
    details = " ".join(_about_the_last_year(r))
    if standing:
        bold, end, _ = standing
        if change.present:
            details = f"Before that, the underlying rate {_story(r)}. {details}"
        size = f"{say.magnitude(r.study.min_magnitude)}+"
        claim = f"The number of separate {size} sequences in {place(r)} in the {year} was {bold}{end}."
        return Told(claim, details, "this_year", "The ranking", bold)
    if change.verdict == "cannot_tell":
        bold = CANNOT_TELL.removesuffix(".")
        claim = f"{bold} whether the rate of {events} has changed."
    elif change.verdict == "no_change":
        bold = f"{'Aftershocks aside, no' if change.busy_year_count else 'No'} sign of a change"
        claim = f"{bold} in the rate of {events} in the {year}."
    else:
        bold = f"{'busier' if change.verdict == 'higher' else 'quieter'} than usual"
        claim = f"The {year} was {bold} for {events}, aftershocks aside."
    target = "rate_change" if change.needs else "rate_change-recent"
    return Told(claim, details, target, "The comparison", bold)


def _standing_out(r: Results) -> tuple[str, str, bool] | None:
    """The year's rank where it is unusual, what to make of it, and whether it is the highest."""
    stretch = r.this_year.twelve_months if isinstance(r.this_year, ThisYear) else None
    if not stretch or not (rank := stretch.sequences) or not stretch.surprise:
        return None
    is_highest = rank.count >= rank.highest > rank.median
    if stretch.surprise.side == "ordinary" and not is_highest:
        return None
    chance = "" if stretch.surprise.beyond_chance else ", which may still be chance"
    return f"{say.standing(vars(rank))} in {rank.n_periods} years", chance, is_highest


def _story(r: Results) -> str:
    """Steps the same way are one rise or fall: "rose from 2009, peaked in 2015, then fell"."""
    runs = [list(run) for _, run in groupby(r.rate_change.periods[1:], key=lambda period: period.change)]
    first, last = runs[0][0], runs[-1][0]
    if len(runs) > 2:
        return f"has gone up and down, and last {last.change} around {runs[-1][-1].start.year}"
    if len(runs) == 1:
        steps = f"in steps from {first.start.year}" if len(runs[0]) > 1 else f"around {month(first.start)}"
        return f"{first.change} {steps}"
    if first.change == "rose" and (peak := _peak(r, runs[0][-1])):
        return f"rose from {first.start.year}, peaked in {peak[0]}, then fell"
    return f"{first.change} around {first.start.year}, then {last.change} around {last.start.year}"


def _peak(r: Results, period: DatedPeriod) -> tuple[int, int] | None:
    """The calendar year with the most earthquakes, and their number, if it belongs to this period."""
    calendar, most = r.data.calendar, max(r.data.counts)
    at = list(r.data.counts).index(most)
    start, end = calendar.edges[at], calendar.edges[at + 1]
    return (
        (start.year, most) if calendar.unit == "year" and start < period.end and end > period.start else None
    )


def _then_and_now(r: Results) -> str:
    """Empty where sequences hide the change from the rate of all earthquakes."""
    *earlier, before, now = r.rate_change.periods
    paces = Paces(r)
    lower, higher = (before.rate, now.rate)[:: 1 if now.change == "rose" else -1]
    if paces.dominated or higher < LEAST_RATIO * lower:
        return ""
    pace = f"about {paces.now.words()}" if now.rate else "none"
    return (
        f", to {pace} since {now.start.year}"
        if earlier
        else f", from {_yearly(before.rate)} a year to {pace}"
    )


def _yearly(rate: float) -> str:
    return say.sig(rate * DAYS_PER_YEAR, 2)


def _about_the_periods(r: Results, *, hidden: bool) -> Iterator[str]:
    change = r.rate_change
    busiest = max(change.periods, key=lambda period: period.rate)
    before, now = change.periods[-2:]
    if hidden and before.mainshock_rate and now.mainshock_rate:
        yield (
            f"Mainshocks came at about {_yearly(before.mainshock_rate)} a year from {before.start.year} to "
            f"{before.end.year}, and {_yearly(now.mainshock_rate)} a year since."
        )
    elif busiest is not now:
        years = f"{busiest.start.year} to {busiest.end.year}"
        yield f"From {years} there were about {_yearly(busiest.rate)} a year."
    if len(change.periods) > 2 and (peak := _peak(r, busiest)):
        yield f"The busiest year, {peak[0]}, had {say.fixed(peak[1])}."
    if not change.earlier_shift:
        yield from _about_the_last_year(r)
    if change.counted == "mainshock":
        yield "Chance and aftershocks seldom make such a change, but a change in the recording can."
    else:
        yield "Without coordinates, a long sequence can pass for such a change, as can new ways of recording."


def _about_the_last_year(r: Results) -> Iterator[str]:
    change = r.rate_change
    steady, busy = change.verdict == "no_change", say.plural(change.busy_year_count or 0, "earthquake")
    if change.reason or not change.recent:
        yield {
            "declustering": "The last year’s count of mainshocks is unusual, but aftershocks, or the way "
            "that they are removed, may have made it so.",
            "sequence": f"{_LAST_YEAR} {busy}, more than usual, but most belong to sequences, "
            "which hide the underlying rate.",
        }.get(str(change.reason), f"A test needs {change.needs}.")
        return
    recent, but = change.recent, f"{busy} but " if steady and change.busy_year_count else ""
    hidden = ", though so few could hide a doubling" if recent.could_hide_doubling else ""
    chance = "within chance" if recent.verdict == "no_change" else "clustering can explain that"
    yield (
        f"{_LAST_YEAR} {but}{say.plural(recent.recent_count, change.counted)}, against an earlier average of "
        f"{say.average(recent.expected_count)}{f': {chance}{hidden}' if steady else ''}."
    )
    if not steady:
        yield _PROVISIONAL
