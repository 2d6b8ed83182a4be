"""The public Python interface, which `import quakerate` offers. docs/python.md describes it."""

from typing import TYPE_CHECKING

import quakerate.inference.bayes_factor as evidence
import quakerate.seismicity.declustering.gardner_knopoff as windows
import quakerate.seismicity.forecast.backtest as backtesting
import quakerate.seismicity.magnitudes.b_value as slopes
import quakerate.seismicity.magnitudes.completeness as roll_offs
import quakerate.seismicity.magnitudes.return_periods as recurrence
import quakerate.seismicity.rate.change_point as jumps
import quakerate.seismicity.rate.window_rate as rates
from quakerate.catalog.bundled import sample_catalog as sample_catalog
from quakerate.catalog.files.reading import catalog_from_frame as catalog_from_frame
from quakerate.catalog.files.reading import read_catalog as read_catalog
from quakerate.catalog.model import Catalog as Catalog
from quakerate.core import Gamma as Gamma
from quakerate.core import Interval as Interval
from quakerate.errors import InputError as InputError
from quakerate.errors import NotEnoughData as NotEnoughData
from quakerate.errors import QuakerateError as QuakerateError
from quakerate.findings.model import Findings as Findings
from quakerate.findings.unavailable import Unavailable as Unavailable
from quakerate.inference import (
    bootstrap,
    estimators,
    intervals,
    likelihood_ratio,
    mcmc,
    most_powerful,
    periods,
)
from quakerate.inference.coverage import coverages as coverages
from quakerate.inference.intervals import interval_rules as interval_rules
from quakerate.inference.moments import bayes_risks as bayes_risks
from quakerate.inference.moments import compare_estimators as compare_estimators
from quakerate.inference.moments import convergence as convergence
from quakerate.inference.moments import information as information
from quakerate.inference.periods import event_chance as event_chance
from quakerate.inference.periods import poisson_interval as poisson_interval
from quakerate.inference.pivots import variance_interval as variance_interval
from quakerate.inference.poisson_gamma import poisson_gamma as poisson_gamma
from quakerate.inference.proportions import proportion_intervals as proportion_intervals
from quakerate.notebook import display, labelled
from quakerate.notebook.figures import Figure as Figure
from quakerate.notebook.figures import figures as figures
from quakerate.notebook.reports import analyse as analyse
from quakerate.notebook.reports import complete_part as complete_part
from quakerate.notebook.reports import write_report as write_report
from quakerate.notebook.space_time import fit_space_time as fit_space_time
from quakerate.notebook.subsets import subset as subset
from quakerate.sample.model import Sample as Sample
from quakerate.sample.selection import select as select
from quakerate.sample.source import find_catalog as find_catalog
from quakerate.seismicity.declustering import nearest_neighbour
from quakerate.seismicity.etas import fitting
from quakerate.seismicity.forecast import outlook
from quakerate.seismicity.gaps import exponential_check, laws
from quakerate.seismicity.magnitudes import threshold
from quakerate.seismicity.rate import recent, verdict
from quakerate.study import Study as Study

# These also take a Sample, and those of times take datetimes.
_labelled = labelled.labelled
summarize_gaps = _labelled(estimators.summarize_gaps)
estimate_rate = _labelled(estimators.estimate_rate)
posterior = _labelled(estimators.posterior)
exact_interval = _labelled(intervals.exact_interval)
exact_bounds = _labelled(intervals.exact_bounds)
wald_interval = _labelled(intervals.wald_interval)
score_interval = _labelled(intervals.score_interval)
likelihood_ratio_interval = _labelled(intervals.likelihood_ratio_interval)
credible_interval = _labelled(intervals.credible_interval)
hpd_interval = _labelled(intervals.hpd_interval)
nonparametric_bootstrap = _labelled(bootstrap.nonparametric_bootstrap)
parametric_bootstrap = _labelled(bootstrap.parametric_bootstrap)
independence_sampler = _labelled(mcmc.independence_sampler)
random_walk_sampler = _labelled(mcmc.random_walk_sampler)
most_powerful_test = _labelled(most_powerful.most_powerful_test)
likelihood_ratio_test = _labelled(likelihood_ratio.likelihood_ratio_test)
bayes_factor = _labelled(evidence.bayes_factor)
lindley_paradox = _labelled(evidence.lindley_paradox)
counts_per_period = _labelled(periods.counts_per_period)
check_exponential = _labelled(exponential_check.check_exponential)
compare_gap_laws = _labelled(laws.compare_gap_laws)
window_rate = _labelled(rates.window_rate)
gardner_knopoff = _labelled(windows.gardner_knopoff)
nearest_neighbours = _labelled(nearest_neighbour.nearest_neighbours)
nearest_neighbour_clusters = _labelled(nearest_neighbour.nearest_neighbour_clusters)
b_value = _labelled(slopes.b_value)
b_positive = _labelled(slopes.b_positive)
completeness = _labelled(roll_offs.completeness)
check_threshold = _labelled(threshold.check_threshold)
return_periods = _labelled(recurrence.return_periods)
recent_change = _labelled(recent.recent_change)
change_point = _labelled(jumps.change_point)
judge_rate_change = _labelled(verdict.judge_rate_change)
fit_etas = _labelled(fitting.fit_etas)
backtest = _labelled(backtesting.backtest)
forecast = _labelled(outlook.forecast)

display.attach_displays()
# Type checkers cannot read a computed list, and find the same names by the `as` and the assignments.
if not TYPE_CHECKING:
    __all__ = sorted(name for name, value in globals().items() if callable(value) and name[0] != "_")
    labelled.shorten_signatures(globals()[name] for name in __all__)
