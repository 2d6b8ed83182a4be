import sys

from quakerate._prefect_env import RUN_TUNING
from support.servers import run

# In place of the thread that waits for the parent, this says what it would have found.
SPY = """
import os, sys
from quakerate.flows.cli import scheduled_run

def spy(end):
    print("numpy" in sys.modules, *(os.environ[name] for name in sys.argv[1:]), flush=True)
    os._exit(0)

scheduled_run.when_parent_ends = spy
scheduled_run.main()
"""


def test_it_is_tuned_as_a_one_off_run_and_imports_numpy_before_reading_its_input(
    prefect_server, tmp_path, monkeypatch
):
    for name in RUN_TUNING:
        monkeypatch.delenv(name, raising=False)
    done = run([sys.executable, "-c", SPY, *RUN_TUNING], tmp_path, PREFECT_API_URL=prefect_server)
    assert done.stdout.split() == ["True", *RUN_TUNING.values()], done.stderr
