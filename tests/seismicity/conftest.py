import numpy as np
import pytest

from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.seismicity.forecast.backtest import backtest
from support.clustered import MILD
from support.direct_etas import with_history


@pytest.fixture(scope="session")
def clustered():
    return MILD.simulate(1, years=20)


@pytest.fixture(scope="session")
def fitted(clustered):
    return fit_etas(*with_history(clustered), min_magnitude=3.5, end=clustered.window_days)


@pytest.fixture(scope="session")
def tested(clustered):
    return backtest(*with_history(clustered), min_magnitude=3.5, window_days=clustered.window_days)


@pytest.fixture(scope="session")
def runaway():
    """Days, magnitudes and window of a catalog whose rate doubles every 40 days."""
    rng = np.random.default_rng(3)
    days = np.sort(400 + np.log(rng.uniform(2**-10, 1, 1500)) * 40 / np.log(2))
    return days, 3.5 + rng.exponential(1 / np.log(10), days.size), 400.0
