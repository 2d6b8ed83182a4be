"""How often, and how sure?"""

from collections.abc import Iterator

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings import wording as say
from quakerate.findings.answers.told import Told
from quakerate.findings.declustering import Declustering, Mainshocks
from quakerate.findings.unavailable import Unavailable
from quakerate.findings.wiring import Results
from quakerate.seismicity.forecast.outlook import SHORTEST_YEAR_DAYS
from quakerate.seismicity.rate.window_rate import WindowRate

# Each with its length and the shortest window to speak of it, in days: a week's data give no yearly rate.
_UNITS = (("year", DAYS_PER_YEAR, SHORTEST_YEAR_DAYS), ("week", 7.0, 28), ("day", 1.0, 0))
_DEPARTURES = {
    "clustered": "The earthquakes come in bursts",
    "regular": "The events are more evenly spaced than chance",
    "trend": "The rate drifts over time",
}


def how_often(r: Results) -> Told:
    claim, *details = _Voice(r).how_often()
    target = "declustering" if isinstance(r.declustering, Declustering) else "fit-rate"
    return Told(claim, " ".join(details), target, "The rates")


def how_sure(r: Results) -> Told:
    claim, *details = _Voice(r).how_sure()
    return Told(claim, " ".join(details), "fit", "The tests")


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

    def _is_often(self, result: WindowRate | Mainshocks) -> bool:
        return result.rate * self.unit_days >= 0.95

    def _pace(self, result: WindowRate | Mainshocks, noun: str = "") -> str:
        """93 a year, or "one every 3.1 years" where that reads better."""
        if self._is_often(result):
            return f"{say.estimate(result.rate, result.interval, self.unit_days)}{noun} a {self.unit}"
        return f"one{noun.removesuffix('s')} {say.every(result.rate)}"
