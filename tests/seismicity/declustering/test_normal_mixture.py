import numpy as np
import pytest
from scipy import optimize, stats

from quakerate.seismicity.declustering.normal_mixture import fit_normal_mixture


def test_the_mixture_is_the_maximum_of_the_likelihood():
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.normal(-7, 1.5, 1200), rng.normal(-3, 0.7, 800)])

    def cost(p):
        both = p[0] * stats.norm.pdf(values, p[1], p[2]) + (1 - p[0]) * stats.norm.pdf(values, p[3], p[4])
        return -np.log(both).sum()

    best = optimize.minimize(cost, [0.6, -7, 1.5, -3, 0.7], method="Nelder-Mead").x
    fit = fit_normal_mixture(values)
    low, high = fit.lower, fit.upper
    assert [
        low.weight,
        low.mean,
        low.standard_deviation,
        high.mean,
        high.standard_deviation,
    ] == pytest.approx(best, abs=0.01)
    assert low.density(fit.boundary) == pytest.approx(high.density(fit.boundary), rel=0.01)


@pytest.mark.parametrize(("apart", "bimodal"), [(1.7, False), (2.4, True)])
def test_equal_normals_have_two_peaks_beyond_two_deviations(apart, bimodal):
    quantiles = stats.norm.ppf((np.arange(5000) + 0.5) / 5000)
    fit = fit_normal_mixture(np.concatenate([quantiles, quantiles + apart]))
    assert (fit.boundary is not None) == bimodal
