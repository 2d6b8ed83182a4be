import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from quakerate import Study
from quakerate.flows.cli import commands, terminal
from support.reports import Report, run_command, start_command, survivors
from support.servers import api


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def test_with_no_options_it_reports_the_sample_and_says_so(tmp_path, sample_report):
    done = run_command("report", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, f"{tmp_path / 'report' / 'index.html'}\n")
    assert "This is a sample, from 2020 only" in done.stderr
    assert "Traceback" not in done.stderr
    assert not survivors(tmp_path)
    report = Report(tmp_path / "report")
    assert "This is a sample" in report.first_screen
    assert "quakerate refresh" in report.first_screen
    # Another process, with its tasks in another order.
    assert report.results | {"run": None} == sample_report.results | {"run": None}


def test_a_configured_server_records_the_run_its_tasks_and_its_headline(tmp_path, configured):
    home = tmp_path / "prefect"
    home.mkdir()
    (home / "profiles.toml").write_text(f'active = "mine"\n[profiles.mine]\nPREFECT_API_URL = "{configured}"')
    began = datetime.now(UTC).isoformat()
    assert run_command("report", cwd=tmp_path, env={"PREFECT_HOME": str(home)}).returncode == 0
    assert not (home / "prefect.db").exists()

    def find(kind, query):
        return api(configured, f"{kind}/filter", query)

    (run,) = find("flow_runs", {"flow_runs": {"start_time": {"after_": began}}})
    of_run = {"flow_runs": {"id": {"any_": [run["id"]]}}}

    def completed():
        return {
            t["name"].rpartition("-")[0] for t in find("task_runs", of_run) if t["state_type"] == "COMPLETED"
        }

    assert run["state_type"] == "COMPLETED"
    assert eventually(lambda: "publish report" in completed())
    assert completed() >= {
        "load catalog",
        "select events",
        "check fit",
        "look ahead",
        "publish report",
    }
    assert len(completed()) == len(find("task_runs", of_run))
    assert "How often?" in find("artifacts", of_run)[0]["data"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--min-magnitde", "4"], "--min-magnitude"),
        (["--level", "95"], "--level 95"),
        (["--input", "nowhere.csv"], "nowhere.csv"),
        (["--input", "a.csv", "b.csv"], "b.csv belongs to no option"),
        (["--input", "no-magnitude.csv"], "magnitude"),
        (["--min-magnitude", "9"], "Lower --min-magnitude"),
        (["--out", "no-magnitude.csv/report"], "--out"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_process(tmp_path, call, arguments, message):
    (tmp_path / "no-magnitude.csv").write_text("time,depth\n2020-01-01,1\n2020-01-02,2\n")
    # Mistakes that only the flow finds all leave it by one way, so one of them starts a server of its own.
    in_the_flow = arguments[:1] == ["--input"] and len(arguments) == 2
    done = call("report", *arguments) if in_the_flow else run_command("report", *arguments, cwd=tmp_path)
    (error,) = [line for line in done.stderr.splitlines() if line.startswith("Error")]
    assert (done.returncode, done.stdout) == (2, "")
    assert message in error
    assert "Traceback" not in done.stderr
    assert not survivors(tmp_path)


def test_an_unusable_prefect_home_is_named(tmp_path):
    (tmp_path / "file").touch()
    done = run_command(
        "serve",
        "--usgs-url",
        "http://127.0.0.1:9",
        cwd=tmp_path,
        env={"PREFECT_HOME": str(tmp_path / "file" / "home")},
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Set PREFECT_HOME" in done.stderr


def test_a_closed_log_does_not_stop_the_work(monkeypatch):
    went_on = False
    reader, writer = os.pipe()
    os.close(reader)
    with suppress(BrokenPipeError), os.fdopen(writer, "w") as log, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", log)
        with terminal.showing_progress():
            terminal.progress.info("Reading the catalog")
            went_on = True
    assert went_on


def test_a_configured_server_that_is_down_is_named(call):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/api"
        done = call("report", url=url)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: The Prefect server at {url} does not answer")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_previous_report_and_no_process(
    tmp_path, sample_report, prefect_server, number
):
    # SIGTERM ends a run as SIGINT does, so it is tried with the other kind of server.
    env = {"PREFECT_API_URL": prefect_server} if number == signal.SIGTERM else {}
    before = {path.name: path.read_bytes() for path in sample_report.folder.iterdir()}
    with start_command(
        "report", "--seed", 7, "--out", sample_report.folder, cwd=tmp_path, env=env
    ) as process:
        assert any(line.startswith("Analysing") for line in process.stderr)
        assert len(survivors(tmp_path)) == (1 if env else 2) or sys.platform != "linux"
        os.killpg(process.pid, number)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode != 0
    assert eventually(lambda: not survivors(tmp_path))
    assert {path.name: path.read_bytes() for path in sample_report.folder.iterdir()} == before


def test_every_field_of_a_study_is_an_option():
    assert set(commands._STUDY_OPTIONS) == {*Study.model_fields, "config"}


def test_help_imports_nothing_heavy():
    script = "import sys, quakerate.flows.cli; print({'numpy', 'pydantic', 'prefect'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
