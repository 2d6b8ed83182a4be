import shutil
import signal
import socket
import sqlite3
import stat
import subprocess
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import httpx
import pytest

from quakerate.errors import InputError
from quakerate.flows.schedule.deployment import deployment_name
from quakerate.flows.schedule.serve import serve
from quakerate.flows.server.timetable import Timetable
from quakerate.study import Study
from support.servers import (
    NEW_YEAR,
    api,
    basic,
    command,
    contents,
    deployment_of,
    free_port,
    parents,
    results,
    runs_of,
    serving,
    until,
)
from support.standin_events import DAY_MS, Event


def password_file(served):
    return Path(served.line("Password in:").partition(":")[2].strip())


def test_serve_with_its_own_server(service, call, tmp_path, request):
    assert call(*command("refresh", service)[3:]).returncode == 0
    assert results(tmp_path)["sample"]["n_events"] == 12
    service.events["nc99"] = Event("nc99", service.clock)
    service.clock += DAY_MS
    users_settings = request.getfixturevalue("users_settings")  # only now, since its files are in the folder
    port, theirs = free_port(), contents(tmp_path / "theirs")
    origin, url = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{port}/api"
    service.fail("404", times=1)
    # Every second, so that runs are missed while one is running.
    arguments = command("serve", service, "--port", port, "--cron", "* * * * * *", "--timezone", "Asia/Tokyo")
    with serving(arguments, tmp_path, **users_settings) as served:
        assert str(tmp_path / "report" / "index.html") in served.line("Report:")
        assert origin in served.line("Prefect UI:")
        kept = password_file(served)
        secret = kept.read_text()
        assert kept.parent.parent == tmp_path / "data"
        private = (kept.parent, kept, kept.with_name("prefect.db"))
        assert [stat.S_IMODE(path.stat().st_mode) for path in private] == [0o700, 0o600, 0o600]

        assert "JST  Failed: The event service" in served.line("Failed")
        assert "13 earthquakes" in served.line("Completed")
        assert results(tmp_path)["history"]["added"]["count"] == 1

        deployment = deployment_of(url, service, secret=secret)
        assert deployment["schedules"][0]["schedule"]["timezone"] == "Asia/Tokyo"
        runs = runs_of(url, deployment, secret=secret)
        ended = [run for run in runs if run["state_name"] in ("Failed", "Completed")]
        assert [run["auto_scheduled"] for run in ended[:2]] == [False, True]
        assert all(first["end_time"] <= second["start_time"] for first, second in pairwise(ended))
        assert any(run["state_name"] == "Skipped" for run in runs)
        of_run = {"flow_runs": {"id": {"any_": [ended[1]["id"]]}}}
        assert [each["key"] for each in api(url, "artifacts/filter", of_run, secret=secret)] == [
            "quakerate-headline"
        ]
        assert api(url, "task_runs/count", of_run, secret=secret) > 0

        with httpx.Client(base_url=origin, trust_env=False) as client:
            assert client.post("/api/flow_runs/filter").status_code == 401
            assert client.post("/api/flow_runs/filter", auth=basic("their:password")).status_code == 401
            for foreign in ({"Host": f"rebound.invalid:{port}"}, {"Origin": "http://127.0.0.1:1"}):
                assert (
                    client.post("/api/flow_runs/filter", auth=basic(secret), headers=foreign).status_code
                    == 403
                )
                assert client.get("/v2/", headers=foreign).status_code == 403
            assert client.get("/v2/").status_code == client.get("/api/health").status_code == 200
            assert client.get("/ui-settings").json()["auth"] == "BASIC"

        until(lambda: len(served.children()) == 2)
        assert not any(secret in line for line in command_lines(served.children()))
        served.stop(signal.SIGTERM)
    assert basic(secret)[1] not in "".join(served.lines)
    assert contents(tmp_path / "theirs") == theirs


def command_lines(pids):
    return subprocess.check_output(["ps", "-ww", "-o", "args=", *map(str, pids)], text=True).splitlines()


def test_after_a_kill_no_run_is_stale_and_old_runs_are_dropped(service, migrated_database, tmp_path):
    history = tmp_path / "data" / f"serve-{deployment_name(Study(out=tmp_path / 'report'), '')}"
    history.mkdir(parents=True)
    shutil.copy(migrated_database, history / "prefect.db")
    port = free_port()
    url, arguments = (
        f"http://127.0.0.1:{port}/api",
        command("serve", service, "--port", port, "--cron", NEW_YEAR),
    )
    service.fail("timeout")
    with serving(arguments, tmp_path) as served:
        kept = password_file(served)
        secret = kept.read_text()
        until(lambda: service.requests)
        deployment = deployment_of(url, service, secret=secret)
        killed = runs_of(url, deployment, secret=secret)[0]
        assert killed["state_name"] == "Running"
        past = {"flow_id": deployment["flow_id"], "state": {"type": "COMPLETED"}}
        for days in (29, 31):
            api(url, "flow_runs/", past | {"name": f"{days} days old"}, secret=secret)
        children = served.children()
    until(lambda: not children & parents().keys())
    with closing(sqlite3.connect(kept.with_name("prefect.db"))) as database, database:
        aged = "datetime('now', '-' || substr(name, 1, 7))"
        database.execute(f"UPDATE flow_run SET end_time = {aged} WHERE name LIKE '% days old'")

    with serving(arguments, tmp_path) as served:
        assert password_file(served).read_text() != secret
        secret = kept.read_text()

        def states():
            return {run["name"]: run["state_name"] for run in api(url, "flow_runs/filter", secret=secret)}

        until(lambda: states()[killed["name"]] == "Crashed" and "31 days old" not in states())
        assert "29 days old" in states()
        served.stop(signal.SIGTERM)


def test_serve_on_a_configured_server_outlives_a_cancelled_run(service, configured, tmp_path):
    service.fail("timeout")
    with serving(
        command("serve", service, "--cron", NEW_YEAR), tmp_path, PREFECT_API_URL=configured
    ) as served:
        assert configured.removesuffix("/api") in served.line("Prefect UI:")
        until(lambda: service.requests)
        with pytest.raises(InputError, match="Another `quakerate serve`"):
            serve_here(service, tmp_path)

        deployment = deployment_of(configured, service)
        hung = runs_of(configured, deployment)[0]
        api(configured, f"flow_runs/{hung['id']}/set_state", {"state": {"type": "CANCELLING"}})
        served.line("Cancelled")
        api(configured, f"deployments/{deployment['id']}/create_flow_run")
        until(served.children)
        served.stop(signal.SIGINT)
    assert deployment_of(configured, service)["paused"]
    assert [run["state_name"] for run in runs_of(configured, deployment)] == ["Cancelled", "Crashed"]


def serve_here(service, folder, *, cron=NEW_YEAR, timezone="UTC", port=None, **options):
    study = Study(usgs_url=service.url, out=folder / "report", data_dir=folder / "data", **options)
    serve(study, Timetable(cron, timezone), port=port, say=print)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"cron": "daily"}, "--cron"),
        ({"cron": "61 * * * *"}, "--cron"),
        ({"cron": "0 0 30 2 *"}, "--cron"),
        ({"timezone": "Pacific"}, "--timezone"),
        ({"timezone": ""}, "--timezone"),
        ({"input": "events.csv"}, "--input"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(service, tmp_path, options, says):
    with pytest.raises(InputError, match=says):
        serve_here(service, tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_a_busy_port(service, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(InputError, match=r"--port.*in use"):
        serve_here(service, tmp_path, port=busy.getsockname()[1])
