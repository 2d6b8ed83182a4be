import pandas as pd
import pytest

import quakerate as qr


@pytest.fixture(scope="package")
def sample():
    """With events before the start, and a level and a prior that are no function's default."""
    study = qr.Study(start=pd.Timestamp("2020-02-01"), level=0.9, prior=(2, 3), null_rate=0.5)
    return qr.select(qr.sample_catalog(), study)


@pytest.fixture(scope="package")
def findings(sample):
    return qr.analyse(sample)
