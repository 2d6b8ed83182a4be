"""What next?"""

import math
from collections.abc import Iterator

from quakerate.findings import wording as say
from quakerate.findings.answers.told import Told
from quakerate.findings.wiring import Results
from quakerate.seismicity.forecast.outlook import Outlook


def what_next(r: Results) -> Told:
    claim, *details = _sentences(r)
    return Told(claim, " ".join(details), "forecast", "The forecast")


def _sentences(r: Results) -> Iterator[str]:
    ahead, week = r.forecast, r.forecast.week
    odds, ordinary = say.chance(week.chance or 0), say.chance(ahead.ordinary_week_chance)
    if ahead.understates_now and odds != "over 99%":
        usual = odds.replace("under 0.1%", "0.1% or less")
        yield f"Recent activity raises the chance of another above the usual {usual} a week."
    else:
        yield f"{odds.capitalize()} chance of another in the week from {say.date(r.study.end)}."
    if running := sequence(r):
        yield running
    else:
        likely = week.count if week.count and 0 < week.count.low < math.inf and not week.thin else None
        if week.thin:
            yield "That rests on little data."
        elif likely:
            yield f"The likely number is {say.count_range(likely)}."
        if ahead.method != "etas" and (likely or odds != "over 99%"):
            yield "It averages the whole period, and ignores recent activity."
        elif ahead.method == "etas" and ordinary != odds:
            lead = "Recent activity raises the chance: in" if ahead.during_sequence else "In"
            yield f"{lead} an ordinary week it is {ordinary}."
        if ahead.spans_a_year:
            year = say.chance(ahead.year.chance or 0) if week.thin else _chance_and_count(ahead.year)
            yield f"Within a year the chance is {year}."
    yield "This is not an official forecast."


def sequence(r: Results) -> str | None:
    ahead = r.forecast
    if not ahead.understates_now:
        return None
    if ahead.trigger and ahead.trigger_time:
        return (
            f"The {say.magnitude(ahead.trigger.magnitude)} of {say.date(ahead.trigger_time)} may bring "
            "aftershocks, and these data support no model to say how many."
        )
    odds = _chance_and_count(ahead.tables["etas"]["week"][0])
    return (
        f"The data end during a sequence. For the week from {say.date(r.study.end)}, a model of "
        f"aftershocks, not proven on this catalog, gives {odds}."
    )


def _chance_and_count(outlook: Outlook) -> str:
    """Over 99%, with 46 to 210 likely. A range from zero adds little to the chance."""
    odds, count = say.chance(outlook.chance or 0), outlook.count
    if outlook.thin:
        return f"{odds}, on little data"
    if count and 0 < count.low < math.inf and (count.high < math.inf or count.low > 1):
        return f"{odds}, with {say.count_range(count)} likely"
    return odds
