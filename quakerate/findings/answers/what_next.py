"""What next? The chance for the coming week, as it stands at the data's end."""

import math
from collections.abc import Iterator

from quakerate.findings import wording as say
from quakerate.findings.answers.told import Told, place
from quakerate.findings.wiring import Results
from quakerate.seismicity.forecast.outlook import STEADY_PATHS, Outlook


def what_next(r: Results) -> Told:
    end, zone = r.study.end, r.study.timezone
    bold = f"{say.chance(r.forecast.week.chance or 0).capitalize()} chance"
    # In a sequence, the hour matters.
    start = say.moment(end, zone) if r.forecast.during_sequence else say.date(end, zone)
    claim = (
        f"{bold} of at least one earthquake of magnitude {say.plain(r.study.min_magnitude)} or more "
        f"in {place(r)} in the week from {start}."
    )
    return Told(claim, " ".join(_details(r)), "forecast-chance", "The forecast", bold)


def _details(r: Results) -> Iterator[str]:
    ahead, week = r.forecast, r.forecast.week
    if number := _number(week):
        yield f"Expect {number}."
    if ahead.ordinary_week_chance is not None:
        since = f" since {ahead.ordinary_since.year}" if ahead.ordinary_since else ""
        usual = say.chance(ahead.ordinary_week_chance)
        if usual != say.chance(week.chance or 0):
            lead = "Recent activity raises the chance: in" if ahead.during_sequence else "In"
            yield f"{lead} an ordinary week{since} it is {usual}."
        elif ahead.during_sequence:
            yield "Recent activity puts that far above an ordinary week."
    if week.thin:
        yield "The study has little data, so this leans on what is usual elsewhere."
    elif ahead.spans_a_year and not ahead.year.thin:
        yield _year(ahead.year, ahead.n_paths["year"])
    yield "This is not an official forecast."


def _year(year: Outlook, n_paths: int) -> str:
    if not (number := _number(year)):
        return f"Within a year the chance is {say.chance(year.chance or 0)}."
    if n_paths < STEADY_PATHS and year.count and year.count.median < math.inf:
        middle = say.plural(float(f"{year.count.median:.2g}"), "such earthquake")
        return f"For a year, the middle estimate is {middle}; a new large sequence would bring many more."
    return f"Within a year, expect {number}."


def _number(outlook: Outlook) -> str | None:
    """46 to 210 such earthquakes. A range from zero adds little to the chance."""
    count = outlook.count
    if count and 0 < count.low < math.inf and count.high > 1:
        return f"{say.count_range(count)} such earthquakes"
    return None
