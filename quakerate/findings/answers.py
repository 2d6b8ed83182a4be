"""The four answers: a sentence each to quote, and a few more that explain it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings import wording as say
from quakerate.findings.declustering import Declustering, Mainshocks
from quakerate.findings.magnitudes import TICK
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.wiring import Results
from quakerate.seismicity.forecast.outlook import SHORTEST_YEAR_DAYS, Outlook
from quakerate.seismicity.rate.recent import RECENT_DAYS
from quakerate.seismicity.rate.window_rate import WindowRate

QUESTIONS = {
    "how_often": "How often?",
    "how_sure": "How sure?",
    "changed": "Has it changed?",
    "next": "What next?",
}

# Each with its length and the shortest window to speak of it, in days: a week's data give no yearly rate.
_UNITS = (("year", DAYS_PER_YEAR, SHORTEST_YEAR_DAYS), ("week", 7.0, 28), ("day", 1.0, 0))
_SHORTEST_WINDOW_DAYS = 1 / 24
_CANNOT_TELL = "These data cannot tell."
_DEPARTURES = {
    "clustered": "The earthquakes come in bursts",
    "regular": "The events are more evenly spaced than chance",
    "trend": "The rate drifts over time",
}


@dataclass(frozen=True)
class Answers:
    how_often: str
    how_sure: str
    changed: str
    next: str
    now: str | None = None

    def by_question(self) -> dict[str, str]:
        return {question: getattr(self, key) for key, question in QUESTIONS.items()}


@dataclass(frozen=True)
class FirstScreen:
    last_day: datetime
    # What explains each answer, by its key.
    details: dict[str, str]
    # Where the data end during a sequence that the leading forecast ignores.
    sequence: str | None


def answer(results: Results) -> tuple[Answers, FirstScreen]:
    voice = _Voice(results)
    told = [voice.how_often(), voice.how_sure(), voice.changed(), voice.next()]
    claims, details = [next(each) for each in told], [" ".join(each) for each in told]
    if results.study.window_days < _SHORTEST_WINDOW_DAYS:
        claims = ["The data span under an hour, too little for a rate.", *3 * [_CANNOT_TELL]]
        details = 4 * [""]
    screen = FirstScreen(
        results.study.end - TICK, dict(zip(QUESTIONS, details, strict=True)), voice.sequence()
    )
    return Answers(*(claim.replace("\u00a0", " ") for claim in claims)), screen


class _Voice:
    """Each question's method yields the answer, and then the sentences that explain it."""

    def __init__(self, results: Results) -> None:
        self.r = results
        self.unit, self.unit_days, _ = next(each for each in _UNITS if results.study.window_days >= each[2])
        found = results.declustering
        self.mainshocks = found.gardner_knopoff if isinstance(found, Declustering) else None
        self.lead: WindowRate | Mainshocks = results.rate
        if results.rate.dominated and self.mainshocks and self.mainshocks.n_mainshocks:
            self.lead = self.mainshocks

    def how_often(self) -> Iterator[str]:
        rate, mainshocks = self.r.rate, self.mainshocks
        # An average across a lasting change describes no long run.
        period = "" if rate.long_run and not self.r.rate_change.earlier_shift else " in this period"
        pace = self._pace(self.lead, " recorded events" if self.r.magnitudes.incomplete else "") + period
        share, within = say.percent(rate.largest_block_share), say.duration(rate.block_days)
        if self.lead is mainshocks:
            yield f"One sequence dominates. Without aftershocks, about {pace}."
            yield f"At least {share} of the earthquakes came within {within}."
            yield f"With those, the average is {self._pace(rate)}, which describes no ordinary {self.unit}."
            return
        yield f"About {pace}."
        if rate.rate * self.unit_days >= 2:
            yield f"That is one {say.every(rate.rate)} on average."
        if rate.dominated:
            yield f"But one sequence dominates: at least {share} of them came within {within}."
        if not mainshocks:
            yield "Any aftershocks are included."
        elif not mainshocks.n_mainshocks:
            yield "All follow or precede a larger earthquake outside the study."
        elif not mainshocks.removed_share:
            yield "None looks like an aftershock or foreshock of another."
        else:
            pace = self._pace(mainshocks)
            yield f"Leaving out aftershocks and foreshocks, the mainshocks come at about {pace}."

    def how_sure(self) -> Iterator[str]:
        r, ends, fit = self.r, self.lead.interval, self.r.fit
        subjects = {
            "rate of mainshocks": self.lead is self.mainshocks,
            "recorded rate": r.magnitudes.incomplete,
            "average": r.rate_change.earlier_shift,
            "long-run average": r.rate.long_run,
        }
        subject = next((words for words, applies in subjects.items() if applies), "underlying rate")
        if self._is_often(self.lead) or not ends.low:
            yield f"The {subject} could be {say.span(ends, self.unit_days)} a {self.unit}."
        else:
            yield f"The {subject} could be from one {say.every(ends.low)} to one {say.every(ends.high)}."
        clustering = ", allowing for clustering" if r.rate.method == "blocks" and self.lead is r.rate else ""
        yield f"That is a {say.level(r.study.level)} interval{clustering}."
        model = "textbook (exponential) model of steady, independent events"
        if isinstance(fit, Unavailable):
            yield "There are too few earthquakes to test whether they come at random."
        elif fit.departure:
            yield f"{_DEPARTURES[fit.departure]}, so the {model} does not hold."
        elif fit.low_power:
            yield f"The {model} is not ruled out, but so few can hide bursts, which would widen the range."
        else:
            yield f"The {model} fits."

    def changed(self) -> Iterator[str]:
        change, last_year = self.r.rate_change, f"The last {RECENT_DAYS} days had"
        steady, busy = change.verdict == "no_change", say.plural(change.busy_year_count or 0, "earthquake")
        no = "Aftershocks aside, no" if change.busy_year_count else "No"
        yield {
            "no_change": f"{no} sign of a change in the last year.",
            "higher": "The last year was busier than usual.",
            "lower": "The last year was quieter than usual.",
            "cannot_tell": _CANNOT_TELL,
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
        elif change.verdict == "higher" and self.r.forecast.during_sequence:
            yield "Some may be aftershocks that pass for mainshocks."
        if not steady:
            yield "Recent records are provisional, and an unusual year does not predict a large earthquake."

    def next(self) -> Iterator[str]:
        ahead, week = self.r.forecast, self.r.forecast.week
        odds, ordinary = say.chance(week.chance or 0), say.chance(ahead.ordinary_week_chance)
        if ahead.understates_now and odds != "over 99%":
            usual = odds.replace("under 0.1%", "0.1% or less")
            yield f"Recent activity raises the chance of another above the usual {usual} a week."
        else:
            yield f"{odds.capitalize()} chance of another in the week from {say.date(self.r.study.end)}."
        if sequence := self.sequence():
            yield sequence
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

    def sequence(self) -> str | None:
        ahead = self.r.forecast
        if not ahead.understates_now:
            return None
        if ahead.trigger and ahead.trigger_time:
            return (
                f"The {say.magnitude(ahead.trigger.magnitude)} of {say.date(ahead.trigger_time)} may bring "
                "aftershocks, and these data support no model to say how many."
            )
        odds = _chance_and_count(ahead.tables["etas"]["week"][0])
        return (
            f"The data end during a sequence. For the week from {say.date(self.r.study.end)}, a model of "
            f"aftershocks, not proven on this catalog, gives {odds}."
        )

    def _is_often(self, result: WindowRate | Mainshocks) -> bool:
        return result.rate * self.unit_days >= 0.95

    def _pace(self, result: WindowRate | Mainshocks, noun: str = "") -> str:
        """93 a year, or "one every 3.1 years" where that reads better."""
        if self._is_often(result):
            return f"{say.estimate(result.rate, result.interval, self.unit_days)}{noun} a {self.unit}"
        return f"one{noun.removesuffix('s')} {say.every(result.rate)}"


def _chance_and_count(outlook: Outlook) -> str:
    """Over 99%, with 46 to 210 likely. A range from zero adds little to the chance."""
    odds, count = say.chance(outlook.chance or 0), outlook.count
    if outlook.thin:
        return f"{odds}, on little data"
    if count and 0 < count.low < math.inf and (count.high < math.inf or count.low > 1):
        return f"{odds}, with {say.count_range(count)} likely"
    return odds
