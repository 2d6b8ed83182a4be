"""ETAS: its speed beside the direct likelihood and SAPP, and its error rates on simulated catalogs."""

import tracemalloc
from contextlib import suppress
from dataclasses import astuple
from functools import partial

import numpy as np
from harness import compare, parser, reference_sample, seconds

from quakerate.errors import NotEnoughData
from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.seismicity.etas.likelihood import Likelihood, log_likelihood
from quakerate.seismicity.forecast.backtest import backtest
from quakerate.seismicity.forecast.outlook import forecast
from support import direct_etas
from support.clustered import MILD, POISSON, SETTINGS, Clustered

# SAPP 1.0.9's etasap in its fast mode, on two shared cores. This script does not run R.
SAPP_SECONDS = {3.5: 0.6, 2.5: 7.3}


def real_catalogs(repeats):
    for threshold, quoted in SAPP_SECONDS.items():
        sample = reference_sample(min_magnitude=threshold)
        events, end = sample.triggers, sample.window_days
        name = f"M{threshold}+, {events[0].size:,} events"
        fit_once = partial(fit_etas, *events, min_magnitude=threshold, end=end)
        compare(f"{name}, whole fit", seconds(fit_once, repeats), "SAPP (quoted, not measured)", quoted)

        fit = fit_once()
        history, values = fit.history, astuple(fit.model)
        fast = partial(fast_likelihood, history, values, end)
        direct = partial(direct_etas.log_likelihood, history.days, history.excess, values, 0, end)
        compare(
            f"{name}, one likelihood", seconds(fast, repeats), "direct, no derivatives", seconds(direct, 1)
        )
        print(f"{name}: the two log-likelihoods differ by {abs(fast() - direct()):.1e}")

        study = {"min_magnitude": threshold, "window_days": end}
        testing = seconds(partial(backtest, *events, **study), repeats)
        options = {"exponential_rejected": True, "etas": fit, "rng": sample.rng("benchmark")}
        forecasting = seconds(partial(forecast, sample.days, sample.magnitudes, **study, **options), repeats)
        print(f"{name}: backtest {testing:.3g} s, forecast {forecasting:.3g} s")


def fast_likelihood(history, values, end):
    mu, k, c, alpha, p = values
    return log_likelihood(Likelihood(history, start=0, end=end).triggering(c, alpha, p), mu, k, end)[0]


def growth():
    for mu in (0.2, 2, 20):
        catalog = Clustered(mu=mu).simulate(0, burn_in_years=0)
        fit_once = partial(
            fit_etas, catalog.days, catalog.magnitudes, min_magnitude=3.5, end=catalog.window_days
        )
        n, elapsed = catalog.days.size, seconds(fit_once, 1)
        tracemalloc.start()
        fit_once()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{n:,} simulated events: {1e6 * elapsed / n:.1f} µs and {peak / n:,.0f} bytes an event")


def error_rates(n_catalogs):
    fitted = 0
    for seed in range(4 * n_catalogs):
        catalog = POISSON.simulate(seed, years=10, burn_in_years=0)
        with suppress(NotEnoughData):
            fit_etas(catalog.days, catalog.magnitudes, min_magnitude=3.5, end=catalog.window_days)
            fitted += 1
    print(f"Poisson catalogs that get a fit: {fitted} of {4 * n_catalogs}")

    for name, truth in (("mild", MILD), ("severe", SETTINGS["severe"])):
        trials = np.array([trial(truth, seed) for seed in range(n_catalogs)], dtype=float).mean(axis=0)
        print(f"{name}: estimate ± 1.96 errors holds μ, k, c, α, p in {np.round(trials[:5], 3)}")
        print(f"{name}: the week's chance averages {trials[5]:.3f}, and {trials[6]:.3f} have an event")
        print(f"{name}: the 95% count range holds for a week, month and year in {np.round(trials[7:], 3)}")


def trial(truth, seed):
    """Fit ten years and forecast the eleventh."""
    days, magnitudes = direct_etas.with_history(truth.simulate(seed, years=11))
    end = 3652.5
    fit = fit_etas(days, magnitudes, min_magnitude=3.5, end=end)
    errors = np.subtract(astuple(fit.model), (truth.mu, truth.k, truth.c, truth.alpha, truth.p))
    covered = np.abs(errors) <= 1.96 * np.array([error or 0 for error in fit.standard_errors.values()])
    past = (days >= 0) & (days < end)
    options = {"exponential_rejected": True, "etas": fit, "rng": np.random.default_rng([seed, 1])}
    ahead = forecast(days[past], magnitudes[past], min_magnitude=3.5, window_days=end, **options)
    counts = {
        name: np.sum((days >= end) & (days < end + length))
        for name, length in (("week", 7), ("month", 30), ("year", 365.25))
    }
    held = [count in getattr(ahead, name).count for name, count in counts.items()]
    return [*covered, ahead.week.chance, counts["week"] > 0, *held]


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--error-rates", type=int, metavar="CATALOGS", help="simulate instead of timing")
    arguments = options.parse_args()
    if arguments.error_rates:
        error_rates(arguments.error_rates)
    else:
        real_catalogs(arguments.repeats)
        growth()
