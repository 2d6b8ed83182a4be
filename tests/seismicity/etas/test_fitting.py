from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.integrate import quad

from quakerate.errors import InputError, NotEnoughData
from quakerate.seismicity.etas import search as etas_search
from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.seismicity.magnitudes.law import fit_magnitude_law
from support.clustered import MILD, POISSON, Clustered
from support.direct_etas import log_likelihood, with_history


def test_reference_study_matches_sapp(reference):
    fit = fit_etas(*reference.triggers, min_magnitude=3.5, end=reference.window_days)
    assert astuple(fit.model) == pytest.approx(
        (0.102894, 0.00772429, 0.00147160, 2.079857, 1.080123), rel=1e-3
    )
    assert fit.log_likelihood == pytest.approx(-1918.84198, abs=1e-3)
    assert not fit.explosive


def test_miyagi_matches_ogata(shared):
    table = pd.read_csv(shared / "published" / "miyagi_2003.csv")
    fit = fit_etas(
        table["time"], table["magnitude"], min_magnitude=2.5, start=0.01, end=18.68, background=False
    )
    mu, k, c, alpha, p = astuple(fit.model)
    # Ogata's k is for an event of magnitude 6.2.
    assert (k * np.exp(alpha * (6.2 - 2.5)), c, alpha, p) == pytest.approx(
        (69.845, 0.040761, 2.8263, 1.0024), rel=1e-3
    )
    assert fit.log_likelihood == pytest.approx(1806.1607072, abs=1e-3)
    assert (mu, fit.standard_errors["mu"]) == (0, None)


@pytest.mark.parametrize("truth", [MILD, Clustered(0.6, 1.0, c=0.02, p=1.3), Clustered(0.5, 1.2, p=0.95)])
def test_recovers_parameters_with_honest_errors(truth):
    true = np.array([truth.mu, truth.k, truth.c, truth.alpha, truth.p])
    scores = []
    for seed in range(40):
        catalog = truth.simulate(seed, years=10, burn_in_years=2)
        fit = fit_etas(*with_history(catalog), min_magnitude=3.5, end=catalog.window_days)
        scores.append((np.array(astuple(fit.model)) - true) / list(fit.standard_errors.values()))
    assert np.abs(np.median(scores, axis=0)).max() < 0.8
    assert 0.88 < np.mean(np.abs(scores) < 1.96) < 0.995


def test_no_nearby_point_has_a_higher_direct_likelihood(fitted):
    def direct(values):
        return log_likelihood(fitted.history.days, fitted.history.excess, values, 0, fitted.end)

    best = np.array(astuple(fitted.model))
    assert direct(best) == pytest.approx(fitted.log_likelihood, abs=1e-4)
    assert all(
        direct(best * (1 + step)) < fitted.log_likelihood for step in np.vstack([np.eye(5), -np.eye(5)]) / 100
    )


def test_residuals_of_a_true_model_are_exponential(fitted):
    assert fitted.expected_counts[-1] == pytest.approx(fitted.n_events)
    assert stats.kstest(np.diff(fitted.expected_counts[:-1]), "expon").pvalue > 0.05
    assert stats.kstest(np.diff(fitted.history.days) * fitted.n_events / fitted.end, "expon").pvalue < 1e-10


def test_branching_ratio_counts_ten_years_and_magnitudes_to_eight(fitted):
    _, k, c, alpha, p = astuple(fitted.model)
    beta = fitted.magnitudes.b.value * np.log(10)
    productivity = stats.truncexpon(beta * 4.5, scale=1 / beta).expect(lambda excess: np.exp(alpha * excess))
    within = quad(lambda log: np.exp(log * (1 - p)), np.log(c), np.log(3652.5 + c))[0]
    assert fitted.branching_ratio == pytest.approx(k * productivity * within, rel=1e-6)


def test_draws_have_the_estimated_spread(fitted):
    draws = fitted.draw(4000, np.random.default_rng(0))
    for name, error in fitted.standard_errors.items():
        assert getattr(draws, name).std() == pytest.approx(error, rel=0.12)


def test_row_order_and_later_or_smaller_events_change_nothing(clustered, fitted):
    days, magnitudes = with_history(clustered)
    days, magnitudes = np.append(days, [50, fitted.end + 1]), np.append(magnitudes, [3.4, 7.0])
    again = fit_etas(days[::-1].tolist(), magnitudes[::-1].tolist(), min_magnitude=3.5, end=fitted.end)
    assert again.model == fitted.model


def test_poisson_catalogs_seldom_get_a_fit():
    refused = 0
    for seed in range(60):
        catalog = POISSON.simulate(seed, years=5, burn_in_years=0)
        try:
            fit_etas(catalog.days, catalog.magnitudes, min_magnitude=3.5, end=catalog.window_days)
        except NotEnoughData as shortfall:
            refused += "no better than a steady rate" in shortfall.needs
    assert refused >= 57


def test_a_pure_power_law_holds_c_at_its_limit():
    catalog = Clustered(0.6, 1.0, c=1e-12, p=0.85, mu=0.3).simulate(0, years=10)
    fit = fit_etas(*with_history(catalog), min_magnitude=3.5, end=catalog.window_days)
    assert fit.standard_errors["c"] is None
    assert fit.model.c == pytest.approx(1e-6)
    # The truth lies outside the range of c, so the check is that no allowed step improves on the fit.
    steps = [step for step in np.vstack([np.eye(5), -np.eye(5)]) / 50 if step[2] >= 0]
    for step in steps:
        nearby = np.array(astuple(fit.model)) * (1 + step)
        assert log_likelihood(fit.history.days, fit.history.excess, nearby, 0, fit.end) < fit.log_likelihood


def test_a_growing_rate_is_explosive(runaway):
    days, magnitudes, end = runaway
    assert fit_etas(days, magnitudes, min_magnitude=3.5, end=end).explosive


def test_a_search_that_is_cut_short_gives_no_fit(clustered, monkeypatch):
    monkeypatch.setattr(etas_search, "_MOST_EVALUATIONS", 1)
    with pytest.raises(NotEnoughData, match="converges"):
        fit_etas(clustered.days, clustered.magnitudes, min_magnitude=3.5, end=clustered.window_days)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda days, sizes: (days[:49], sizes[:49]), "at least 50 events; this study has 49"),
        (lambda days, sizes: (np.floor(days), sizes), "converges.*very same time"),
        (lambda days, sizes: (0 * days + 1, sizes), "different times"),
        (lambda days, sizes: (days, 0 * sizes + 4), "magnitudes that differ"),
        (lambda days, sizes: (np.linspace(0, days[-1], days.size), sizes), "steady rate"),
    ],
)
def test_says_what_it_needs(clustered, change, message):
    with pytest.raises(NotEnoughData, match=message):
        fit_etas(*change(clustered.days, clustered.magnitudes), min_magnitude=3.5, end=clustered.window_days)


@pytest.mark.parametrize(
    ("days", "magnitudes", "end", "message"),
    [
        ([1, 2], [4], 5, "one magnitude for each"),
        ([1, np.nan], [4, 4], 5, "finite"),
        ([1], [4], 0, "end - start"),
    ],
)
def test_bad_input(days, magnitudes, end, message):
    with pytest.raises(InputError, match=message):
        fit_etas(days, magnitudes, min_magnitude=3.5, end=end)


@pytest.mark.parametrize(("largest", "cap"), [(6.0, 8.0), (9.1, 9.6)])
def test_magnitudes_are_capped_above_the_largest(largest, cap):
    magnitudes = np.append(np.linspace(3.5, 5, 40), largest)
    assert fit_magnitude_law(magnitudes, min_magnitude=3.5).cap == pytest.approx(cap)


def test_missing_small_events_do_not_inflate_large_ones():
    rng = np.random.default_rng(0)
    every = np.round(3.45 + rng.exponential(1 / np.log(10), 400_000), 1)
    recorded = every[rng.random(every.size) < stats.norm.cdf(every, 4.4, 0.2)]
    complete, thinned = (fit_magnitude_law(each, min_magnitude=3.5) for each in (every, recorded))
    assert (complete.follows_observed_shares, thinned.follows_observed_shares) == (False, True)
    for law, events in ((complete, every), (thinned, recorded)):
        assert events.size * np.exp(-law.rarity(7.0, law.b.value)) == pytest.approx(
            400_000 * 10**-3.5, rel=0.2
        )
