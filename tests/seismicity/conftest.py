import pytest

from quakerate.seismicity.etas.fitting import fit_etas
from quakerate.seismicity.forecast.backtest import backtest
from support.direct_etas import with_history


@pytest.fixture(scope="session")
def fitted(clustered):
    return fit_etas(*with_history(clustered), min_magnitude=3.5, end=clustered.window_days)


@pytest.fixture(scope="session")
def tested(clustered):
    return backtest(*with_history(clustered), min_magnitude=3.5, window_days=clustered.window_days)
