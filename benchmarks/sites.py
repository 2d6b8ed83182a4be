"""Sites of six and of fifty Californian studies, as whole cold processes, beside one reference report."""

import json
import os
import resource
import statistics
import tempfile
from pathlib import Path

from command import QUAKERATE, STUDIES, run
from harness import CATALOGS, compare, parser

from support.standin import StandIn
from support.standin_events import milliseconds, read_events

TOWNS = {
    "los-angeles": (34.05, -118.25),
    "bay-area": (37.77, -122.42),
    "san-diego": (32.72, -117.16),
    "ridgecrest": (35.7, -117.55),
    "eureka": (40.8, -124.16),
}


def site_file(path, count):
    """The state and five towns, over and over with other seeds and radii, so that the mix stays the same."""
    tables = []
    for number in range(count):
        turn, place = divmod(number, len(TOWNS) + 1)
        name = ["california", *TOWNS][place]
        area = f"circle = {json.dumps([*TOWNS[name], 100 + turn])}" if place else ""
        tables.append(f"[[study]]\nname = '{name}-{turn}'\nseed = {1906 + turn}\n{area}\n")
    path.write_text("".join(tables))
    return str(path)


def measure(command, folder, env):
    """Wall seconds, CPU seconds and peak MB, with the Prefect server."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = cpu()
    wall, megabytes = run(command, folder, env, watch_memory=True)
    return wall, cpu() - before, megabytes


def main():
    options = parser(__doc__)
    options.add_argument(
        "--many", type=int, default=50, help="the studies of the large site; 0 leaves it out"
    )
    options = options.parse_args()
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PREFECT_", "PYTHONDONT", "QUAKERATE_"))}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        env["PREFECT_HOME"] = str(folder / "prefect")
        report, six = [QUAKERATE, "report", *STUDIES["reference"]], site_file(folder / "six.toml", 6)
        commands = ([*report, "--out", "one"], [*report, "--config", six, "--out", "six"])
        # In turns, so that a slow spell of the machine falls on both alike.
        rounds = [[measure(command, folder, env) for command in commands] for _ in range(options.repeats)]
        one, few = ([*map(statistics.median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True))
        compare("Six studies", few[0], "one reference report", one[0])
        print(f"  CPU {few[1]:.1f} s and {one[1]:.1f} s; {few[2]:.0f} MB and {one[2]:.0f} MB")
        if count := options.many:
            config = site_file(folder / "many.toml", count)
            many = measure([*report, "--config", config, "--out", "many"], folder, env)
            compare(f"Each of {count} studies", many[0] / count, "each of six", few[0] / 6)
            print(f"  CPU {many[1] / count:.2f} s and {few[1] / 6:.2f} s each; {many[2]:.0f} MB")

        # The clock is after every `updated` in the files, so that a quiet refresh finds none.
        with StandIn(read_events(CATALOGS / "california"), clock=milliseconds("2026-12-01")) as service:
            refresh = [
                QUAKERATE,
                "refresh",
                "--config",
                six,
                "--usgs-url",
                service.url,
                "--end",
                "2025-02-16",
            ]
            for kind in ("first", "quiet"):
                service.requests.clear()
                wall, _, megabytes = measure([*refresh, "--data-dir", "data", "--out", "fresh"], folder, env)
                count = len(service.requests)
                print(f"Their {kind} refresh: {count} requests, {wall:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
