import os
import sys
from pathlib import Path

import pytest
from prefect.settings import temporary_settings

from quakerate.errors import InputError
from quakerate.flows.schedule.deployment import deploy, deployment_name
from quakerate.flows.server.timetable import Timetable
from quakerate.study import Study
from support.servers import NEW_YEAR, api, command, deployment_of, results, run, runs_of


def test_a_process_worker_runs_the_deployment(service, configured, call, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {"PREFECT_API_URL": configured, "PATH": path, "no_proxy": "127.0.0.1"}
    api(configured, "work_pools/", {"name": "quakes", "type": "process"})
    options = [
        "--work-pool",
        "quakes",
        "--cron",
        NEW_YEAR,
        "--near=Fresno",
        "--radius=400",
        "--title={{ x }}",
        *("--start", "-99999d", "--timezone", "Asia/Tokyo"),
    ]
    deployed = call(*command("deploy", service, *options)[3:], url=configured)
    assert deployed.returncode == 0, deployed.stderr
    deployment = deployment_of(configured, service)
    assert f"prefect deployment run 'quakerate-refresh/{deployment['name']}'" in deployed.stdout
    assert deployment["parameters"]["study"]["start"] == "-99999d"  # so that it moves with each run
    assert deployment["schedules"][0]["schedule"]["timezone"] == "Asia/Tokyo"
    # Deployments of earlier versions name it too.
    assert deployment["entrypoint"] == "quakerate.flows.refresh.refresh"
    assert deployment["global_concurrency_limit"]["limit"] == 1
    assert deployment["concurrency_options"]["collision_strategy"] == "CANCEL_NEW"
    assert deployment["job_variables"]["env"]["OPENBLAS_NUM_THREADS"] == "1"
    api(configured, f"deployments/{deployment['id']}/create_flow_run")

    (elsewhere := tmp_path / "elsewhere").mkdir()
    start = [sys.executable, "-m", "prefect", "worker", "start", "--pool", "quakes", "--run-once"]
    worker = run(start, elsewhere, **env)
    assert runs_of(configured, deployment)[0]["state_name"] == "Completed", worker.stdout + worker.stderr
    assert results(tmp_path)["sample"]["n_events"] == 12
    assert (
        results(tmp_path)["study"]["extent"]
        == "Here, “{{ x }}” means the area within 400 km of Fresno, California."
    )
    assert list((tmp_path / "data").glob("*.parquet"))


def test_deploy_needs_a_server_and_a_pool(service, configured, tmp_path):
    study = Study(usgs_url=service.url, out=tmp_path)
    for url, says in ((None, "PREFECT_API_URL"), (configured, "work-pool create absent")):
        with temporary_settings({"api.url": url}), pytest.raises(InputError, match=says):
            deploy(study, Timetable(NEW_YEAR, "UTC"), work_pool="absent")


def test_report_folders_of_one_name_have_a_deployment_and_a_history_each(tmp_path):
    first, again, other = (
        deployment_name(Study(out=tmp_path / at / "report"), "") for at in ("a", "b/../a", "b")
    )
    assert first == again != other
