"""What the benchmark scripts share: their options, timing, and one way to print a ratio."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CATALOGS = ROOT.parent / "shared" / "catalogs"

# The scripts use the tests' simulators and stand-in server.
sys.path.append(str(ROOT / "tests"))


def parser(description):
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--peers", metavar="PYTHON", help="an interpreter that has benchmarks/peers.txt")
    options.add_argument("--repeats", type=int, default=5)
    return options


def reference_sample(**options):
    from quakerate.catalog.files.reading import read_catalog
    from quakerate.sample.selection import select
    from quakerate.study import Study

    study = Study(**{"start": "2000-01-01", "end": "2025-02-16"} | options)
    return select(read_catalog(CATALOGS / "california"), study)


@contextmanager
def standin_url():
    """California's catalog, served by a process of its own: it shares no interpreter lock."""
    # The clock is after every `updated` in the files, so that a quiet refresh finds none.
    command = [sys.executable, "-m", "support.standin", CATALOGS / "california", "--clock", "2026-12-01"]
    with subprocess.Popen(command, cwd=ROOT / "tests", stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def seconds(work, repeats=5):
    """Median wall time of `work()`, after one call that warms it up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run_peer(python, script, *arguments):
    """Run `script` under the peers' interpreter; its last line of output is JSON."""
    command = [python, os.fspath(script), *map(str, arguments)]
    return json.loads(
        subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]
    )


def compare(work, ours, peer_name, peer, unit="s"):
    print(
        f"{work}: quakerate {ours:.3g} {unit}, {peer_name} {peer:.3g} {unit}, ratio {ours / peer:.3g}",
        flush=True,
    )
