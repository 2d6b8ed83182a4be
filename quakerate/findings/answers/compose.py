"""The answers together: a sentence each to quote, and what the first screen shows with them."""

from dataclasses import dataclass, replace
from datetime import datetime

from quakerate.findings.answers import changed, how_often, now, what_next
from quakerate.findings.answers.told import CANNOT_TELL, Told
from quakerate.findings.magnitudes import TICK
from quakerate.findings.wiring import Results

QUESTIONS = {
    "how_often": "How often?",
    "how_sure": "How sure?",
    "changed": "Has it changed?",
    "next": "What next?",
}

_SHORTEST_WINDOW_DAYS = 1 / 24


@dataclass(frozen=True)
class Answers:
    how_often: str
    how_sure: str
    changed: str
    next: str
    now: str | None = None

    def by_question(self) -> dict[str, str]:
        lead = {"Now": self.now} if self.now else {}
        return lead | {question: getattr(self, key) for key, question in QUESTIONS.items()}


@dataclass(frozen=True)
class FirstScreen:
    last_day: datetime
    # One for each of the results' sequences.
    stories: tuple[now.Story, ...]
    # Each answer as the page shows it, by its key.
    told: dict[str, Told]
    rates: tuple[how_often.RateRow, ...]


def answer(results: Results) -> tuple[Answers, FirstScreen]:
    told = {
        "how_often": how_often.how_often(results),
        "how_sure": how_often.how_sure(results),
        "changed": changed.changed(results),
        "next": what_next.what_next(results),
    }
    if results.study.window_days < _SHORTEST_WINDOW_DAYS:
        told = {key: replace(each, claim=CANNOT_TELL, details="", bold="") for key, each in told.items()}
        told["how_often"] = replace(
            told["how_often"], claim="The data span under an hour, too little for a rate."
        )
    claims = {key: each.claim.replace("\u00a0", " ") for key, each in told.items()}
    timed = results.source.time_resolution_days < 1
    stories = tuple(now.story(each, results.study, timed=timed) for each in results.sequences)
    return Answers(**claims, now=stories[0].text if stories else None), FirstScreen(
        results.study.end - TICK, stories, told, how_often.rate_rows(results)
    )
