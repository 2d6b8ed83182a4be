import sys
from pathlib import Path

from support.servers import command, contents, free_port, in_namespace, results, run


def test_a_refresh_leaves_the_users_prefect_home_as_it_was(service, tmp_path, users_settings):
    before = contents(tmp_path / "theirs")
    done = run(command("refresh", service), tmp_path, **users_settings)
    assert done.returncode == 0, done.stderr
    assert results(tmp_path)["sample"]["n_events"] == 12
    assert contents(tmp_path / "theirs") == before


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


def test_killed_refreshes_leave_a_store_and_a_report(prefect_server, tmp_path):
    script = Path(__file__).parents[3] / "benchmarks" / "kill_runs.py"
    done = run(
        [sys.executable, script, "--runs", "1", "--aimed", "1"], tmp_path, PREFECT_API_URL=prefect_server
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("the next run succeeded") == 2
