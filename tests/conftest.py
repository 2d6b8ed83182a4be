import os
import secrets
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from quakerate._prefect_env import turn_telemetry_off
from quakerate.catalog.bundled import sample_catalog
from quakerate.catalog.files.reading import read_catalog
from quakerate.flows.server import connected
from quakerate.flows.server.private import PrivateServer
from quakerate.sample.selection import select
from quakerate.study import Study
from support.clustered import MILD

turn_telemetry_off()

# Before Prefect is imported: no test may reach the developer's own server, profile or database.
_prefect_home = tempfile.TemporaryDirectory(prefix="quakerate-tests-", ignore_cleanup_errors=True)
os.environ["PREFECT_HOME"] = _prefect_home.name
os.environ.pop("PREFECT_API_URL", None)
os.environ.pop("PREFECT_PROFILE", None)
os.environ.pop("QUAKERATE_NOTIFY", None)
# The servers of the fixtures take this, so a test that uses one need only give its URL.
os.environ["PREFECT_API_AUTH_STRING"] = f"tests:{secrets.token_hex()}"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real catalogs beside the checkout, which are too large to commit."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "catalogs").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the real catalogs in ../shared")
    return folder


@pytest.fixture(scope="session")
def california(shared):
    return read_catalog(shared / "catalogs" / "california")


@pytest.fixture(scope="session")
def world(shared):
    return read_catalog(shared / "catalogs" / "world")


@pytest.fixture(scope="session")
def oklahoma(world):
    return select(world, Study(bbox="-100,34,-94.5,37.2"))


@pytest.fixture(scope="session")
def reference(california):
    """The reference study: California, M3.5+, 2000-01-01 to 2025-02-16."""
    return select(california, Study(start="2000-01-01", end="2025-02-16"))


@pytest.fixture(scope="session")
def private_server():
    with PrivateServer(secret=os.environ["PREFECT_API_AUTH_STRING"]) as server:
        yield server


@pytest.fixture(scope="session")
def prefect_server(private_server):
    return private_server.url()


@pytest.fixture(scope="session")
def make_report(prefect_server, tmp_path_factory):
    """Runs the report flow on a study's options, as a program would."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    from quakerate.flows.report import report
    from support.reports import Report

    def run(**options):
        folder = tmp_path_factory.mktemp("report")
        with temporary_settings({PREFECT_API_URL: prefect_server}), connected():
            report(Study(**{"out": folder, "data_dir": folder / "no-stores"} | options))
        return Report(folder)

    return run


@pytest.fixture(scope="session")
def sample_report(make_report):
    return make_report()


@pytest.fixture(scope="session")
def reference_report(make_report, shared):
    return make_report(input=shared / "catalogs" / "california", start="2000-01-01", end="2025-02-16")


@pytest.fixture(scope="session")
def bundled():
    return select(sample_catalog(), Study())


@pytest.fixture(scope="session")
def clustered():
    return MILD.simulate(1, years=20)


@pytest.fixture(scope="session")
def runaway():
    """Days, magnitudes and window of a catalog whose rate doubles every 40 days."""
    rng = np.random.default_rng(3)
    days = np.sort(400 + np.log(rng.uniform(2**-10, 1, 1500)) * 40 / np.log(2))
    return days, 3.5 + rng.exponential(1 / np.log(10), days.size), 400.0
