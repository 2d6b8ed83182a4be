"""A site on a work pool of two workers. Each does a refresh, and an earthquake is told once."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from command import QUAKERATE
from harness import CATALOGS
from sites import site_file

from quakerate._prefect_env import TELEMETRY_OFF
from quakerate.flows.server.private import PrivateServer
from support.receivers import SECRET, webhook
from support.servers import NEW_YEAR, api, runs_of, until
from support.standin import StandIn
from support.standin_events import milliseconds, read_events

# The Lone Pine earthquake comes between the first two.
DAYS = ("2020-06-23", "2020-06-25", "2020-06-26")
MOST_RUNS = 12


def main():
    os.environ["PREFECT_API_AUTH_STRING"] = secret = f"pool:{secrets.token_hex()}"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        service = stack.enter_context(StandIn(read_events(CATALOGS / "california")))
        url, hook = (
            stack.enter_context(PrivateServer(folder, secret=secret)).url(),
            stack.enter_context(webhook()),
        )
        env = os.environ | TELEMETRY_OFF | {"PREFECT_API_URL": url, "PREFECT_HOME": str(folder / "home")}
        env |= {
            "QUAKERATE_NOTIFY": hook.address,
            "PREFECT_WORKER_QUERY_SECONDS": "1",
            "no_proxy": "127.0.0.1",
        }
        env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"

        api(url, "work_pools/", {"name": "quakes", "type": "process"})
        options = ["--config", site_file(folder / "site.toml", 6), "--out", "site", "--usgs-url", service.url]
        options += ["--start", "2015-01-01", "--work-pool", "quakes", "--cron", NEW_YEAR]
        subprocess.run([QUAKERATE, "deploy", *options], cwd=folder, env=env, check=True)
        (deployment,) = api(url, "deployments/filter")

        logs = [folder / f"{name}.log" for name in ("first", "second")]
        for log in logs:
            # With no --data-dir, each has a data folder of its own.
            start = [
                sys.executable,
                "-m",
                "prefect",
                "worker",
                "start",
                "--pool",
                "quakes",
                "--name",
                log.stem,
            ]
            own = {"cwd": folder, "env": env | {"XDG_DATA_HOME": str(folder / log.stem)}}
            output = {"stdout": stack.enter_context(log.open("w")), "stderr": subprocess.STDOUT}
            stack.callback(stack.enter_context(subprocess.Popen(start, **own, **output)).terminate)
        until(lambda: all("started!" in log.read_text() for log in logs))

        def refresh(day):
            service.clock = milliseconds(day)
            run = api(url, f"deployments/{deployment['id']}/create_flow_run")
            until(
                lambda: any(each["id"] == run["id"] and each["end_time"] for each in runs_of(url, deployment))
            )
            state = next(each["state_name"] for each in runs_of(url, deployment) if each["id"] == run["id"])
            of_run = {"parent_flow_run_id": {"any_": [run["id"]]}}
            studies = [each["state_name"] for each in api(url, "flow_runs/filter", {"flow_runs": of_run})]
            (worker,) = [log.stem for log in logs if f"Flow run '{run['name']}' - " in log.read_text()]
            print(f"{day}: {state} by the {worker} worker; {len(hook.messages)} messages so far", flush=True)
            assert (state, studies) == ("Completed", 6 * ["Completed"]), (
                folder / f"{worker}.log"
            ).read_text()[-3000:]
            return worker

        workers = [refresh(day) for day in DAYS]
        while len(set(workers[1:])) < 2 and len(workers) < MOST_RUNS:
            workers.append(refresh(DAYS[-1]))
        assert len(set(workers[1:])) == 2
        (message,) = hook.messages
        print(f"{message['title']}\n{message['message']}")
        kept = [*logs, *folder.glob("prefect.db*"), *(folder / "site").rglob("*.*")]
        assert not [path for path in kept if SECRET.encode() in path.read_bytes()]
        assert SECRET not in json.dumps(deployment)
        print("The address is in no log, deployment, database or output.")


if __name__ == "__main__":
    main()
