"""Real commands and real Prefect servers, all on loopback."""

import json
import os
import queue
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx
import pytest

# Far more than is needed: it only turns a hang into a failure.
PATIENCE = 180
NEW_YEAR = "0 0 1 1 *"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def command(name, service, *options):
    """With relative folders, as users give them."""
    study = ["--usgs-url", service.url, "--data-dir", "data", "--out", "report"]
    return [sys.executable, "-m", "quakerate", name, *study, *map(str, options)]


def run(arguments, folder, **env):
    return subprocess.run(
        arguments, cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=PATIENCE
    )


def in_namespace(*flags):
    """The start of a command that gets its own mounts or loses root's rights."""
    prefix = ["unshare", "--user", *flags]
    if subprocess.run(" ".join([*prefix, "true"]), shell=True, capture_output=True).returncode:
        pytest.skip("needs Linux's user namespaces")
    return prefix


def basic(secret):
    return tuple(secret.split(":"))


def api(url, path, body=None, *, secret=None):
    auth = basic(secret or os.environ["PREFECT_API_AUTH_STRING"])
    # 503 is how the server says that SQLite is busy; Prefect's own client asks again too.
    for _ in range(20):
        answer = httpx.post(f"{url}/{path}", json=body or {}, auth=auth, trust_env=False, timeout=PATIENCE)
        if answer.status_code != 503:
            break
        time.sleep(0.2)
    return answer.raise_for_status().json()


def deployment_of(url, service, **options):
    deployments = api(url, "deployments/filter", **options)
    (found,) = (d for d in deployments if d["parameters"].get("study", {}).get("usgs_url") == service.url)
    return found


def runs_of(url, deployment, **options):
    chosen = {"deployments": {"id": {"any_": [deployment["id"]]}}, "sort": "EXPECTED_START_TIME_ASC"}
    return api(url, "flow_runs/filter", chosen, **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def results(folder):
    return json.loads((folder / "report" / "results.json").read_bytes())


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (met := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.25)
    return met


def parents():
    """Of every living process, by its id."""
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True)
    rows = map(str.split, table.stdout.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


class Serving:
    def __init__(self, process):
        self.process, self.lines, self._unread = process, [], queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(line)
            self._unread.put(line)
        self._unread.put(None)

    def line(self, words):
        while (line := self._unread.get(timeout=PATIENCE)) and words not in line:
            pass
        assert line, "".join(self.lines)
        return line

    def children(self):
        return {pid for pid, parent in parents().items() if parent == self.process.pid}

    def stop(self, how):
        children = self.children()
        self.process.send_signal(how)
        assert self.process.wait(PATIENCE) == 0
        assert children
        assert not children & parents().keys()
        self._reader.join()
        assert "Traceback" not in "".join(self.lines)


@contextmanager
def serving(arguments, folder, **env):
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(arguments, cwd=folder, env=os.environ | env, **piped) as process:
        try:
            yield Serving(process)
        finally:
            process.kill()
