"""The public Python interface, which `import quakerate` offers. docs/python.md describes it."""

from quakerate.catalog.bundled import sample_catalog
from quakerate.catalog.files.reading import catalog_from_frame, read_catalog
from quakerate.catalog.model import Catalog
from quakerate.core import Gamma, Interval
from quakerate.errors import InputError, NotEnoughData, QuakerateError
from quakerate.inference.asymptotics import convergence
from quakerate.inference.bayes_factor import bayes_factor, lindley_paradox
from quakerate.inference.bootstrap import nonparametric_bootstrap, parametric_bootstrap
from quakerate.inference.coverage import coverages
from quakerate.inference.estimators import estimate_rate, posterior, summarize_gaps
from quakerate.inference.intervals import (
    credible_interval,
    exact_bounds,
    exact_interval,
    hpd_interval,
    interval_rules,
    likelihood_ratio_interval,
    score_interval,
    wald_interval,
)
from quakerate.inference.likelihood_ratio import likelihood_ratio_test
from quakerate.inference.mcmc import independence_sampler, random_walk_sampler
from quakerate.inference.moments import bayes_risks, compare_estimators, information
from quakerate.inference.most_powerful import most_powerful_test
from quakerate.inference.periods import counts_per_period, event_chance, poisson_interval
from quakerate.inference.pivots import variance_interval
from quakerate.inference.poisson_gamma import poisson_gamma
from quakerate.inference.proportions import proportion_intervals
from quakerate.sample.model import Sample
from quakerate.sample.selection import select
from quakerate.sample.source import find_catalog
from quakerate.seismicity.declustering.gardner_knopoff import gardner_knopoff
from quakerate.seismicity.declustering.nearest_neighbour import nearest_neighbour_clusters, nearest_neighbours
from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.seismicity.forecast.backtest import backtest
from quakerate.seismicity.forecast.outlook import forecast
from quakerate.seismicity.gaps.exponential_check import check_exponential
from quakerate.seismicity.gaps.laws import compare_gap_laws
from quakerate.seismicity.magnitudes.b_value import b_positive, b_value
from quakerate.seismicity.magnitudes.completeness import check_threshold, completeness
from quakerate.seismicity.magnitudes.return_periods import return_periods
from quakerate.seismicity.rate.change_point import change_point
from quakerate.seismicity.rate.recent import recent_change
from quakerate.seismicity.rate.verdict import judge_rate_change
from quakerate.seismicity.rate.window_rate import window_rate
from quakerate.study import Study

__all__ = [
    "Catalog",
    "Gamma",
    "InputError",
    "Interval",
    "NotEnoughData",
    "QuakerateError",
    "Sample",
    "Study",
    "b_positive",
    "b_value",
    "backtest",
    "bayes_factor",
    "bayes_risks",
    "catalog_from_frame",
    "change_point",
    "check_exponential",
    "check_threshold",
    "compare_estimators",
    "compare_gap_laws",
    "completeness",
    "convergence",
    "counts_per_period",
    "coverages",
    "credible_interval",
    "estimate_rate",
    "event_chance",
    "exact_bounds",
    "exact_interval",
    "find_catalog",
    "fit_etas",
    "forecast",
    "gardner_knopoff",
    "hpd_interval",
    "independence_sampler",
    "information",
    "interval_rules",
    "judge_rate_change",
    "likelihood_ratio_interval",
    "likelihood_ratio_test",
    "lindley_paradox",
    "most_powerful_test",
    "nearest_neighbour_clusters",
    "nearest_neighbours",
    "nonparametric_bootstrap",
    "parametric_bootstrap",
    "poisson_gamma",
    "poisson_interval",
    "posterior",
    "proportion_intervals",
    "random_walk_sampler",
    "read_catalog",
    "recent_change",
    "return_periods",
    "sample_catalog",
    "score_interval",
    "select",
    "summarize_gaps",
    "variance_interval",
    "wald_interval",
    "window_rate",
]
