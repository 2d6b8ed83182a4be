import random
from importlib import import_module
from pathlib import Path

from support.servers import command, free_port, in_namespace, run
from support.standin import StandIn
from support.standin_events import milliseconds, read_events

ROOT = Path(__file__).parents[3]


def test_with_100_kb_free_a_report_works_and_serve_names_the_disk(service, tmp_path):
    (small := tmp_path / "small").mkdir()
    mounted = ["sh", "-c", 'mount -t tmpfs -o size=100k tmpfs small && exec "$@"', "sh"]
    prefix = [*in_namespace("--map-root-user", "--mount"), *mounted]
    env = dict.fromkeys(("PREFECT_HOME", "XDG_CACHE_HOME", "TMPDIR"), str(small))
    reported = run([*prefix, *command("report", service)], tmp_path, **env)
    assert reported.returncode == 0, reported.stderr
    served = run(
        [*prefix, *command("serve", service, "--data-dir", small, "--port", free_port())], tmp_path, **env
    )
    assert (served.returncode, served.stderr.count("\n")) == (1, 1)
    assert f"The disk of {small}" in served.stderr


def test_killed_refreshes_leave_a_store_and_a_report(prefect_server, call, tmp_path, monkeypatch):
    """The benchmark's own trial. Only the runs that are killed need a process."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setenv("PREFECT_API_URL", prefect_server)
    with StandIn(
        read_events(ROOT / "data" / "usgs_california_2020_m3.csv"), clock=milliseconds("2020-06-01")
    ) as service:
        trial = import_module("kill_runs").Trial(service, tmp_path, random.Random(0))

        def run_to_the_end():
            done = call(*trial.command[3:])
            assert done.returncode == 0, done.stderr
            trial.check_whole()

        run_to_the_end()
        for aimed in (True, False):
            while not trial.kill(aimed=aimed, from_nothing=False):
                trial.duration *= 0.9
            run_to_the_end()
