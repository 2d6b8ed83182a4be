"""The six sections on the exponential model, run without a flow."""

from quakerate.report.charts.sections.counts import counts_section
from quakerate.report.charts.sections.estimators import estimators_section
from quakerate.report.charts.sections.hypotheses import hypotheses_section
from quakerate.report.charts.sections.intervals import intervals_section
from quakerate.report.charts.sections.precision import precision_section
from quakerate.report.charts.sections.resampling import resampling_section
from quakerate.tasks.section import Unavailable

NO_INTERVAL = Unavailable("the section on fit")


def exponential_sections(sample, cluster_robust=NO_INTERVAL, *, backwards=False):
    runs = [
        lambda: estimators_section.fn(sample),
        lambda: precision_section.fn(sample),
        lambda: intervals_section.fn(sample),
        lambda: resampling_section.fn(sample, cluster_robust),
        lambda: hypotheses_section.fn(sample),
        lambda: counts_section.fn(sample),
    ]
    return [run() for run in (reversed(runs) if backwards else runs)]
