"""The findings: all that any output shows."""

from dataclasses import dataclass, field

from quakerate.core import Notice
from quakerate.findings.answers import Answers, FirstScreen, answer
from quakerate.findings.changes import StudyHistory
from quakerate.findings.notices import notices
from quakerate.findings.wiring import Results, Start, at_once, run_analyses
from quakerate.sample.model import Sample


@dataclass(frozen=True)
class Findings(Results):
    """Each analysis's result, with the answers and notices drawn from them."""

    answers: Answers
    first_screen: FirstScreen
    notices: tuple[Notice, ...]
    analysed: Sample = field(repr=False)


def analyse(sample: Sample, *, history: StudyHistory | None = None, start: Start = at_once) -> Findings:
    """Run every analysis of the report. `start` is how the flow makes each a task."""
    results = run_analyses(sample, history, start)
    answers, screen = answer(results)
    return Findings(
        **vars(results),
        answers=answers,
        first_screen=screen,
        notices=notices(sample, results),
        analysed=sample,
    )
