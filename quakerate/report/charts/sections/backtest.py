"""The test of ETAS's forecasts on weeks that its fit never saw."""

import numpy as np

from quakerate.report.charts.layers import Axis, Chart, Colour, band, chart, line, points, ranges
from quakerate.report.charts.running_count import dates
from quakerate.report.charts.sections.etas import triggers
from quakerate.sample.model import Sample
from quakerate.seismicity.forecast.backtest import EVENTS_TO_LEAD, WEEKS_TO_LEAD, Backtest, backtest
from quakerate.tasks.section import Section, Unavailable, attempt, step

_WEEKS_DRAWN = 600


@step
def run_backtest(sample: Sample) -> Backtest | Unavailable:
    return attempt(
        backtest,
        *triggers(sample),
        min_magnitude=sample.min_magnitude,
        window_days=sample.window_days,
        level=sample.level,
    )


@step
def backtest_section(sample: Sample, test: Backtest | Unavailable) -> Section:
    if isinstance(test, Unavailable):
        return Section("backtest", {"backtest": test})
    sequence = test.sequence_start_days
    results = vars(test.scores) | {
        "split": sample.time_at(test.split_days),
        "n_training_events": test.n_training_events,
        "training_share": test.training_share,
        "model": test.model,
        "explosive": test.explosive,
        "sequence_start": None if sequence is None else sample.time_at(sequence),
        "without_sequence": test.without_sequence,
        "reliability": test.reliability,
        "beats_share": test.beats_share,
        "long_enough_to_lead": test.long_enough_to_lead,
        "n_weeks_drawn": min(test.scores.n_weeks, _WEEKS_DRAWN),
        "to_lead": {"weeks": WEEKS_TO_LEAD, "training_events": EVENTS_TO_LEAD},
    }
    return Section(
        "backtest", {"backtest": results}, {"weeks": _weeks(sample, test), "reliability": _reliability(test)}
    )


def _weeks(sample: Sample, test: Backtest) -> Chart:
    weeks = test.weeks
    when, low, high, observed = (
        values[-_WEEKS_DRAWN:].astype(np.float64)
        for values in (weeks.start_days, weeks.low, weeks.high, weeks.observed)
    )
    # One great sequence would flatten every other week, so such weeks are pinned to the top.
    top = min(2 * float(np.quantile(observed, 0.97)), float(observed.max()))
    top = max(top, float(np.median(np.minimum(high, 2 * observed.max() + 5)))) + 2
    inside = (low <= observed) & (observed <= high)
    middle, drawn = dates(sample, when + 3.5), np.minimum(observed, top)
    return chart(
        band(
            dates(sample, when),
            np.minimum(low, top),
            np.minimum(high, top),
            colour=Colour.ETAS,
            label="Forecast range",
            step=True,
        ),
        points(middle[inside], drawn[inside], colour=Colour.DATA, label="Inside it", size=10),
        points(middle[~inside], drawn[~inside], colour=Colour.GUIDE, label="Outside it", hollow=True),
        x=Axis("Week (UTC)", time=True),
        y=Axis("Events in the week", whole=True, domain=(-0.03 * top, 1.03 * top)),
    )


def _reliability(test: Backtest) -> Chart:
    forecast, observed, low, high = np.array(
        [(each.forecast, each.observed, each.low, each.high) for each in test.reliability]
    ).T
    return chart(
        line([0, 1], [0, 1], colour=Colour.GUIDE, label="Perfect reliability", dashed=True, thin=True),
        ranges(forecast, low, high, colour=Colour.ETAS),
        points(forecast, observed, colour=Colour.ETAS, label="A group of weeks", size=55),
        x=Axis("Forecast chance of an event", percent=True, domain=(0, 1.01)),
        y=Axis("Weeks that had one", percent=True, domain=(0, 1.02)),
    )
