"""The findings: all that any output shows."""

from dataclasses import dataclass, field

from threadpoolctl import threadpool_limits

from quakerate.catalog.usgs.versions import CatalogVersions
from quakerate.core import Notice
from quakerate.findings.answers.compose import Answers, FirstScreen, answer
from quakerate.findings.complete_part import keep_complete_part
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

    def summary(self) -> list[tuple[str, str]]:
        """The answers by question, and then the notices, for outputs of a few lines."""
        return [*self.answers.by_question().items(), *(("Note", notice.text) for notice in self.notices)]


def analyse(sample: Sample, *, history: CatalogVersions | None = None, start: Start = at_once) -> Findings:
    """Run every analysis of the report. `history` comes from `find_catalog`; `start` is the flow's."""
    # The matrices are too small to share out: more threads cost time, and change the last digits.
    with threadpool_limits(1):
        sample, completeness = start(keep_complete_part, sample)()
        results = run_analyses(sample, completeness, history, start)
    answers, screen = answer(results)
    return Findings(
        **vars(results),
        answers=answers,
        first_screen=screen,
        notices=notices(sample, results),
        analysed=sample,
    )
