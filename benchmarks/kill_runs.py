"""Kill `quakerate refresh` with SIGKILL. Store and report must open, and the next run must succeed."""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pandas as pd
from harness import ROOT

from quakerate.atomic import staging_name
from quakerate.catalog.usgs.store import list_stores, open_store
from quakerate.study import Study
from support.mirror import Mirror, held
from support.standin import StandIn
from support.standin_events import DAY_MS, milliseconds, read_events

START = "2020-01-01"


class Trial:
    def __init__(self, service, folder, rng):
        self.service, self.rng = service, rng
        self.data, self.out = folder / "data", folder / "report"
        self.mirror = Mirror(service, self.data, Study(start=START).scope())
        self.environment = {"PREFECT_HOME": str(folder / "prefect"), **os.environ}
        options = ["--usgs-url", service.url, "--start", START, "--data-dir", self.data, "--out", self.out]
        self.command = [sys.executable, "-m", "quakerate", "refresh", *options]

    def run_to_the_end(self):
        began = time.perf_counter()
        run = subprocess.run(self.command, env=self.environment, capture_output=True, text=True)
        self.duration = time.perf_counter() - began
        assert run.returncode == 0, run.stderr
        self.check_whole()

    def check_whole(self):
        store, results, events = self.store(), *self.report()
        assert held(store) == self.mirror.truth()
        assert results["source"]["sha256"] == store.sha256
        assert results["sample"]["n_events"] == len(events)
        assert not [*self.out.glob(".*tmp"), *self.data.rglob(".*tmp"), *self.data.glob("*.partial")]

    def kill(self, *, aimed, from_nothing):
        """Returns what the kill left, or None if the run ended first."""
        if from_nothing:
            shutil.rmtree(self.data)
        old_store, old_results = self.store(), self.report()[0]
        self.service.clock += DAY_MS
        self.service.revise(
            self.rng.choice(sorted(self.mirror.truth())), mag=self.rng.randrange(300, 500) / 100
        )
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        began = time.perf_counter()
        with subprocess.Popen(self.command, env=self.environment, **quiet) as run:
            if aimed:
                written = [self.out / "results.json", self.out / "index.html", *self.data.glob("*.parquet")]
                staged = staging_name(self.rng.choice(written))
                while run.poll() is None and not staged.exists():
                    time.sleep(0.0005)
                self.duration = time.perf_counter() - began
            else:
                time.sleep(self.rng.uniform(0, self.duration))
            run.kill()
        if run.returncode != -signal.SIGKILL:
            assert run.returncode == 0
            return None

        store, results = self.store(), self.report()[0]
        if store is None:
            assert from_nothing
            return "no store yet, old report"
        if old_store and store.watermark == old_store.watermark:
            assert store.sha256 == old_store.sha256
            return "old store, old report"
        assert held(store) == self.mirror.truth()
        return f"new store, {'old' if results == old_results else 'new'} report"

    def store(self):
        stores = list_stores(self.data, self.service.url)
        return open_store(stores[0].path) if stores else None

    def report(self):
        assert (self.out / "index.html").read_text("utf-8").rstrip().endswith("</html>")
        assert (self.out / "events.csv").read_bytes().endswith(b"\n")
        return json.loads((self.out / "results.json").read_bytes()), pd.read_csv(self.out / "events.csv")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50, help="kills at random moments")
    parser.add_argument("--aimed", type=int, default=6, help="further kills, as a file is being written")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    events = read_events(ROOT / "data" / "usgs_california_2020_m3.csv")
    with (
        StandIn(events, clock=milliseconds("2020-06-01")) as service,
        tempfile.TemporaryDirectory() as folder,
    ):
        trial, left = Trial(service, Path(folder), random.Random(options.seed)), Counter()
        trial.run_to_the_end()
        for number in range(options.runs + options.aimed):
            aimed = number >= options.runs
            while not (state := trial.kill(aimed=aimed, from_nothing=number % 5 == 4 and not aimed)):
                trial.duration *= 0.9
            trial.run_to_the_end()
            left[f"{'aimed' if aimed else 'random'}: {state}"] += 1
            print(f"Kill {number + 1}: {state}; the next run succeeded", flush=True)
    for state, count in sorted(left.items()):
        print(f"{count:3} {state}")


if __name__ == "__main__":
    main()
