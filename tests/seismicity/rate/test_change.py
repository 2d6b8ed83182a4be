import math

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from quakerate.core import Gamma
from quakerate.errors import NotEnoughData
from quakerate.seismicity.rate.change_point import change_point
from quakerate.seismicity.rate.recent import recent_change
from quakerate.seismicity.rate.verdict import judge_rate_change
from support.samples import poisson_days
from support.space_time import SpaceTime

TEN_YEARS = 3650


def split(earlier, recent):
    return np.concatenate([np.linspace(0, 3284, earlier), np.linspace(3285, 3649, recent)])


@pytest.mark.parametrize(
    ("earlier", "recent", "verdict"),
    [(90, 10, "no_change"), (90, 25, "higher"), (90, 2, "lower"), (20, 0, "no_change"), (0, 20, "higher")],
)
def test_the_recent_test_is_the_exact_binomial_one(earlier, recent, verdict):
    result, n = recent_change(split(earlier, recent), window_days=TEN_YEARS), earlier + recent

    def tails(k, ratio=1):
        """The chances of at most and of at least k, when the last of ten years has `ratio` times the rate."""
        mass = [math.comb(n, i) * ratio**i * 9 ** (n - i) / (9 + ratio) ** n for i in range(n + 1)]
        return sum(mass[: k + 1]), sum(mass[k:])

    assert (result.verdict, result.recent_count) == (verdict, recent)
    assert result.expected_count == pytest.approx(earlier / 9)
    assert result.pvalue == pytest.approx(min(1, 2 * min(tails(recent))), rel=1e-6, abs=0)
    passing = [k for k in range(n + 1) if min(tails(k)) > 0.025]
    assert (result.passing_counts.low, result.passing_counts.high) == (passing[0], passing[-1])
    low, high = result.ratio_interval.low, result.ratio_interval.high
    assert tails(recent, low)[1] == pytest.approx(0.025) if recent else low == 0
    assert tails(recent, high)[0] == pytest.approx(0.025) if earlier else high == math.inf


def test_few_events_could_hide_a_doubling():
    assert recent_change(split(27, 3), window_days=TEN_YEARS).could_hide_doubling
    assert not recent_change(split(270, 30), window_days=TEN_YEARS).could_hide_doubling


def test_a_tiny_pvalue_keeps_its_logarithm():
    assert recent_change(split(0, 5000), window_days=TEN_YEARS).log10_pvalue == pytest.approx(
        math.log10(2) - 5000
    )


@pytest.mark.parametrize("n", [20, 57, 300])
def test_the_exact_false_alarm_rate_is_at_most_5_percent(n):
    alarms = [
        recent_change(split(n - k, k), window_days=TEN_YEARS).verdict != "no_change" for k in range(n + 1)
    ]
    assert 0.01 < stats.binom.pmf(np.flatnonzero(alarms), n, 0.1).sum() <= 0.05


@pytest.mark.parametrize(("side_km", "crowded"), [(800, False), (100, True)])
def test_declustered_poisson_catalogs_rarely_raise_an_alarm(side_km, crowded):
    # On the small square the windows remove most events, all by chance.
    setting = SpaceTime(0, 0, side_km=side_km)
    results = [setting.locate(seed, years=10).rate_change(seed) for seed in range(200)]
    assert np.mean([result.verdict in ("higher", "lower") for result in results]) <= 0.05
    assert np.mean([result.change_point.change is not None for result in results]) <= 0.05
    # The mainshock test keeps its size on the large square. On the small one, most alarms must be withheld.
    alarms = [result for result in results if result.recent.verdict != "no_change"]
    assert len(alarms) > 20 if crowded else len(alarms) <= 10
    assert (np.mean([alarm.reason == "declustering" for alarm in alarms]) > 0.5) == crowded


@pytest.mark.parametrize("analysis", [recent_change, change_point])
def test_three_years_and_twenty_events_are_needed(analysis):
    analysis(np.linspace(0, 1000, 20), window_days=1095)
    with pytest.raises(NotEnoughData, match="3 years"):
        analysis(np.linspace(0, 1000, 20), window_days=1094)
    with pytest.raises(NotEnoughData, match="has 19"):
        analysis(np.linspace(0, 1000, 19), window_days=1095)


def test_the_coal_mining_change_point(shared):
    years = pd.read_csv(shared / "published" / "coal_mining_disasters.csv")["date"]
    result = change_point((years - 1851) * 365.25, window_days=112 * 365.25, prior=Gamma(0.5, 0))
    change = result.change
    found = 1851 + change.days / 365.25, change.rate_before * 365.25, change.rate_after * 365.25
    assert found == pytest.approx((1890.190, 3.154, 0.926), abs=5e-4)
    assert result.log10_bayes_factor is None


def test_the_bayes_factor_matches_quadrature():
    days = np.sort(np.random.default_rng(0).beta(1, 1.6, 30)) * TEN_YEARS
    beta = TEN_YEARS / 30

    def marginal(k, t):
        # The chance of k events in t days is geometric; each is then uniform.
        return stats.geom.pmf(k + 1, beta / (beta + t)) * math.factorial(k) / t**k

    edges = [0, *days, TEN_YEARS]
    total = sum(
        integrate.fixed_quad(
            lambda t, k=k: marginal(k, t) * marginal(30 - k, TEN_YEARS - t), *edges[k : k + 2], n=30
        )[0]
        for k in range(31)
    )
    result = change_point(days, window_days=TEN_YEARS)
    assert 10**result.log10_bayes_factor == pytest.approx(
        total / TEN_YEARS / marginal(30, float(TEN_YEARS)), rel=1e-6
    )
    assert result.bin_chances.sum() == pytest.approx(1)


def test_a_date_is_named_only_above_20_and_its_interval_covers():
    rng = np.random.default_rng(1)
    covered = []
    for _ in range(300):
        when = rng.uniform(500, 3150)
        before = poisson_days(rng, rate=0.04, window_days=when)
        after = when + poisson_days(rng, rate=0.08, window_days=TEN_YEARS - when)
        result = change_point(np.concatenate([before, after]), window_days=TEN_YEARS)
        assert (result.change is not None) == (result.log10_bayes_factor > math.log10(20))
        assert result.favours_steady == (result.log10_bayes_factor < 0)
        if result.change:
            covered.append(when in result.change.days_interval)
    assert 150 < len(covered) < 300
    assert 0.92 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("day", [0, 1000, TEN_YEARS])
def test_events_all_at_one_time_stay_finite(day):
    result = change_point(np.full(100_000, float(day)), window_days=TEN_YEARS)
    assert result.change.days == day
    assert np.isfinite([result.log10_bayes_factor, result.change.rate_before, result.change.rate_after]).all()


def judged(mainshocks, others):
    days = np.concatenate([mainshocks, others])
    return judge_rate_change(mainshocks, days, window_days=7300, rng=np.random.default_rng(0))


def test_a_year_that_a_sequence_filled_is_not_called_quiet():
    mainshocks = np.linspace(1, 6934, 400)
    assert judged(mainshocks, []).verdict == "lower"
    found = judged(mainshocks, np.linspace(7290, 7299, 300))
    assert (found.verdict, found.reason, found.busy_year_count) == ("cannot_tell", "sequence", 300)


def test_a_change_that_only_the_mainshocks_show_is_withheld():
    rng = np.random.default_rng(0)
    days = poisson_days(rng, rate=0.1, window_days=7300)
    found = judge_rate_change(days[:-60], days, window_days=7300, rng=rng)
    assert (found.recent.verdict, found.verdict, found.reason) == ("lower", "cannot_tell", "declustering")
    assert found.date_withheld and found.change_point.change is None and len(found.periods) == 1


def test_a_sequence_does_not_hide_a_fall_of_the_underlying_rate():
    mainshocks = np.concatenate([np.linspace(1, 5000, 500), np.linspace(5020, 7299, 60)])
    found = judged(mainshocks, np.linspace(6000, 6010, 300))
    before, after = found.periods
    assert found.earlier_shift and after.change == "fell" and after.rate > before.rate
    assert after.start_days == pytest.approx(5000, abs=62)
