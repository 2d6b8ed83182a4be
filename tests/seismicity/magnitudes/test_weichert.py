import numpy as np
import pytest
from scipy import optimize

from quakerate.errors import NotEnoughData
from quakerate.seismicity.magnitudes.b_value import b_value
from quakerate.seismicity.magnitudes.steps import Steps
from quakerate.seismicity.magnitudes.weichert import count_where_complete, weichert
from support.magnitudes import drawn

# In years since 1700.
STEPS = Steps(np.array([0.0, 150, 250, 300]), np.array([6.0, 5.0, 4.0]))


def three_centuries():
    rng = np.random.default_rng(1980)
    years = rng.uniform(0, 300, 30_000)
    return years, np.round(3.95 + rng.exponential(1 / np.log(10), years.size), 1)


def test_it_agrees_with_seismostats():
    """Its `estimate_b_weichert`, version 1.0.1, on these events. That leaves empty bins out of its sums."""
    law = weichert(*three_centuries(), STEPS, min_magnitude=4)
    assert law.b.n == 6211
    assert law.b.value == pytest.approx(0.98836, abs=0.005)
    assert law.b.standard_error == pytest.approx(0.008697, rel=0.03)
    assert law.rate == pytest.approx(100.50, rel=0.005)


def test_it_maximises_the_poisson_likelihood_of_the_bins():
    years, sizes = three_centuries()
    bins = np.arange(40, 200) / 10
    exposure = np.select([bins >= 6, bins >= 5], [300, 150], 50)
    counts = np.array(
        [np.sum((sizes == m) & (years >= 300 - t)) for m, t in zip(bins, exposure, strict=True)]
    )

    def deviance(point):
        means = point[0] * exposure * 10 ** (-point[1] * (bins - 4)) * (1 - 10 ** (-point[1] / 10))
        return means.sum() - counts @ np.log(means)

    best = optimize.minimize(deviance, [90, 1.1], method="Nelder-Mead", options={"xatol": 1e-7}).x
    law = weichert(years, sizes, STEPS, min_magnitude=4)
    assert [law.rate, law.b.value] == pytest.approx(best, rel=1e-5)


@pytest.mark.parametrize("step", [0, 0.01, 0.1])
def test_one_period_gives_the_plain_estimate(step):
    sizes, whole = drawn(1, 500, step=step), Steps(np.array([0.0, 100]), np.array([1.0]))
    law, plain = (
        weichert(np.linspace(0, 99, 500), sizes, whole, min_magnitude=2.1),
        b_value(sizes, min_magnitude=2.1),
    )
    assert (law.b.value, law.rate) == pytest.approx((plain.value, plain.n / 100))


def test_equal_magnitudes_are_refused():
    with pytest.raises(NotEnoughData):
        weichert(np.full(30, 260.0), np.full(30, 4.0), STEPS, min_magnitude=4)


def test_a_magnitude_is_counted_only_where_it_is_complete():
    years, sizes = np.array([10, 20, 200, 260, 270]), np.array([6.5, 5.5, 5.5, 4.0, 6.0])
    counts, exposures = count_where_complete(years, sizes, STEPS, np.array([4, 5.5, 6]))
    assert (counts.tolist(), exposures.tolist()) == ([2, 2, 2], [50, 150, 300])
