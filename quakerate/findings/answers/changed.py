"""Has it changed?"""

from collections.abc import Iterator

from quakerate.findings import wording as say
from quakerate.findings.answers.told import CANNOT_TELL, Told
from quakerate.findings.wiring import Results
from quakerate.seismicity.rate.recent import RECENT_DAYS


def changed(r: Results) -> Told:
    claim, *details = _sentences(r)
    return Told(claim, " ".join(details), "rate_change", "The comparison")


def _sentences(r: Results) -> Iterator[str]:
    change, last_year = r.rate_change, f"The last {RECENT_DAYS} days had"
    steady, busy = change.verdict == "no_change", say.plural(change.busy_year_count or 0, "earthquake")
    no = "Aftershocks aside, no" if change.busy_year_count else "No"
    yield {
        "no_change": f"{no} sign of a change in the last year.",
        "higher": "The last year was busier than usual.",
        "lower": "The last year was quieter than usual.",
        "cannot_tell": CANNOT_TELL,
    }[change.verdict]
    if change.reason or not change.recent:
        yield {
            "incomplete": "Where a catalog misses events, a change in the instruments looks like a "
            "change in the earth.",
            "declustering": "The mainshocks suggest a change, but the way that aftershocks are "
            "removed may have made it.",
            "sequence": f"{last_year} {busy}, more than usual, but most belong to sequences, "
            "which hide the underlying rate.",
        }.get(str(change.reason), f"A test needs {change.needs}.")
        return
    recent, but = change.recent, f"{busy} but " if steady and change.busy_year_count else ""
    hidden = ", though so few could hide a doubling" if recent.could_hide_doubling else ""
    yield (
        f"{last_year} {but}{say.plural(recent.recent_count, 'mainshock')}, against an earlier average of "
        f"{say.average(recent.expected_count)}{f': within chance{hidden}' if steady else ''}."
    )
    jump = change.change_point.change if change.change_point else None
    if change.earlier_shift and jump and change.change_dates:
        way = "rose" if jump.rate_after > jump.rate_before else "fell"
        yield (
            f"{'But the' if steady else 'The'} earlier years were not steady: the recorded rate "
            f"{way} around {change.change_dates['mode'].year}."
        )
    elif change.verdict == "higher" and r.forecast.during_sequence:
        yield "Some may be aftershocks that pass for mainshocks."
    if not steady:
        yield "Recent records are provisional, and an unusual year does not predict a large earthquake."
