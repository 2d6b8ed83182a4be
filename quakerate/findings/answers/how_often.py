"""How often, and how sure? Both speak of the one rate that applies today."""

from collections.abc import Iterator
from dataclasses import dataclass

from quakerate.core import DAYS_PER_YEAR, Interval
from quakerate.findings import wording as say
from quakerate.findings.answers.told import Told, month, place
from quakerate.findings.declustering import Declustering
from quakerate.findings.magnitudes import TICK
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.wiring import Results
from quakerate.seismicity.forecast.outlook import SHORTEST_YEAR_DAYS

# Each with its length and the shortest window to speak of it, in days: a week's data give no yearly rate.
_UNITS = (("year", DAYS_PER_YEAR, SHORTEST_YEAR_DAYS), ("week", 7.0, 28), ("day", 1.0, 0))
_TABLE = "fit-rates"
_DEPARTURES = {
    "clustered": "The earthquakes come in bursts",
    "regular": "The events are more evenly spaced than chance",
    "trend": "The rate drifts over time",
}


@dataclass(frozen=True)
class RateRow:
    """A line of the table that the two answers link to, in their own words."""

    of: str
    pace: str
    range: str
    leads: bool


@dataclass(frozen=True)
class Pace:
    noun: str
    rate: float
    interval: Interval
    unit: str
    unit_days: float

    @property
    def is_often(self) -> bool:
        return self.rate * self.unit_days >= 0.95

    def words(self, noun: str = "") -> str:
        """93 a year, or "one every 3.1 years" where that reads better."""
        nouns = f" {noun}s" if noun else ""
        if self.is_often or not self.rate:
            return f"{say.estimate(self.rate, self.interval, self.unit_days)}{nouns} a {self.unit}"
        return f"one{nouns[:-1]} {say.every(self.rate)}"

    def range(self, noun: str = "") -> str:
        ends, nouns = self.interval, f" {noun}s" if noun else ""
        if self.is_often or not ends.low:
            return f"{say.span(ends, self.unit_days)}{nouns} a {self.unit}"
        return f"from one{nouns[:-1]} {say.every(ends.low)} to one {say.every(ends.high)}"


class Paces:
    """Of all earthquakes and of mainshocks, over the window and now, with the one that leads."""

    def __init__(self, r: Results) -> None:
        unit = next(each[:2] for each in _UNITS if r.study.window_days >= each[2])
        found, change = r.declustering, r.rate_change
        windows = found.mainshocks if isinstance(found, Declustering) else None
        self.window = self.now = Pace("earthquake", r.rate.rate, r.rate.interval, *unit)
        self.window_mainshocks = self.mainshocks = (
            Pace("mainshock", windows.rate, windows.interval, *unit) if windows else None
        )
        if change.present:
            self.now = Pace("earthquake", change.present.rate, change.present.interval, *unit)
        if few := change.present_mainshocks:
            self.mainshocks = Pace("mainshock", few.rate, few.interval, *unit)
        self.since = month(change.periods[-1].start) if change.present else None
        self.dominated = (change.present or r.rate).dominated
        self.lead = (
            self.mainshocks if self.dominated and self.mainshocks and self.mainshocks.rate else self.now
        )


def how_often(r: Results) -> Told:
    paces = Paces(r)
    lead = paces.lead
    bold = f"About {lead.words(lead.noun)}" if lead.rate else f"No {lead.noun}s"
    singular = bool(lead.rate) and not lead.is_often
    if paces.since:
        verb, when = "has reached" if singular else "have reached", f" since {paces.since}"
    elif r.rate.long_run:
        verb, when = "reaches" if singular else "reach", ""
    else:
        verb, when = "reached", f" {_dates(r)}"
    aside = ", aftershocks aside" if lead is paces.mainshocks else ""
    claim = f"{bold} {verb} {_size_and_place(r)}{when}{aside}."
    return Told(claim, " ".join(_about_the_rate(r, paces)), _TABLE, "The rates", bold)


def how_sure(r: Results) -> Told:
    paces = Paces(r)
    if paces.since:
        subject = f"The rate since {paces.since}"
    else:
        subject = "The long-run average" if r.rate.long_run else f"The underlying rate {_dates(r)}"
    bold = paces.lead.range(paces.lead.noun)
    claim = f"{subject} could be {bold}, at {_size_and_place(r)}."
    return Told(claim, " ".join(_about_the_range(r, paces)), _TABLE, "The range", bold)


def rate_rows(r: Results) -> tuple[RateRow, ...]:
    paces = Paces(r)
    stretches = {"whole window": (paces.window, paces.window_mainshocks)}
    if paces.since:
        stretches = {f"since {paces.since}": (paces.now, paces.mainshocks)} | stretches
    return tuple(
        RateRow(f"{pace.noun.capitalize()}s, {when}", pace.words(), pace.range(), pace is paces.lead)
        for when, both in stretches.items()
        for pace in both
        if pace
    )


def _size_and_place(r: Results) -> str:
    return f"{say.magnitude(r.study.min_magnitude)} or more in {place(r)}"


def _dates(r: Results) -> str:
    first, last = (say.edge(time, r.study.timezone) for time in (r.study.start, r.study.end - TICK))
    return f"on {last}" if first == last else f"from {first} to {last}"


def _about_the_rate(r: Results, paces: Paces) -> Iterator[str]:
    now, mainshocks = paces.now, paces.mainshocks
    if paces.dominated and paces.since:
        yield "One sequence holds most of the earthquakes since then."
    elif paces.dominated:
        share, within = say.percent(r.rate.largest_block_share), say.duration(r.rate.block_days)
        yield f"One sequence dominates: at least {share} of the earthquakes came within {within}."
    elif now.rate * now.unit_days >= 2 and not paces.since:
        yield f"That is one {say.every(now.rate)} on average."
    if paces.lead is mainshocks:
        yield f"With it, the average is {now.words()}, which describes no ordinary {now.unit}."
    elif not mainshocks:
        yield "Any aftershocks are included."
    elif now.rate and not mainshocks.rate:
        yield "All follow or precede a larger earthquake that is not counted here."
    elif mainshocks.rate < now.rate:
        yield f"Leaving out aftershocks and foreshocks, the mainshocks come at about {mainshocks.words()}."
    elif now.rate:
        yield "None looks like an aftershock or foreshock of another."
    if paces.since and paces.window.words() != now.words():
        yield f"The average since {r.study.start.year} is {paces.window.words()}, but the rate has changed."


def _about_the_range(r: Results, paces: Paces) -> Iterator[str]:
    widened = (r.rate_change.present or r.rate).widened and paces.lead is paces.now
    yield f"That is a {say.level(r.study.level)} interval{', allowing for clustering' if widened else ''}."
    model = "textbook (exponential) model of steady, independent events"
    if paces.since:
        yield "The rate has changed before, and the interval does not allow for another change."
    elif isinstance(r.fit, Unavailable):
        yield "There are too few earthquakes to test whether they come at random."
    elif r.fit.departure:
        yield f"{_DEPARTURES[r.fit.departure]}, so the {model} does not hold."
    elif r.fit.low_power:
        yield f"The {model} is not ruled out, but so few can hide bursts, which would widen the range."
    else:
        yield f"The {model} fits."
