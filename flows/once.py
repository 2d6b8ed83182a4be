"""One run from the command line: start a server, run a flow, say what it found."""

import gc
import os
import shutil
import signal
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from quakerate.flows.server import connected, starting_server
from quakerate.flows.terminal import QUIET_PREFECT, showing_progress
from quakerate.report import outputs
from quakerate.report.page.runtime import chart_runtime
from quakerate.study import Study

if TYPE_CHECKING:
    from quakerate.tasks.publish import Published


INTERRUPTED = 130


def run_once(study: Study, refresh_with: Mapping[str, bool] | None = None) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        published = _run(study, refresh_with)
    except KeyboardInterrupt:
        # Tasks still running would go on logging to a server that has stopped. Every file is whole already.
        os._exit(INTERRUPTED)
    _announce(study, published)


def _run(study: Study, refresh_with: Mapping[str, bool] | None) -> "Published":
    for name, value in QUIET_PREFECT.items():
        os.environ.setdefault(name, value)
    # Arrow's own allocator is slower to start, and holds on to what reading a large catalog has freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Tasks already run side by side, on matrices too small to share out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # until the run starts: imports make millions of objects and almost no garbage
    outputs.prepare(study.out, study.input)
    with starting_server() as server, showing_progress():
        chart_runtime()  # a first run bundles it now, before the imports have taken their memory
        from quakerate.flows.refresh import refresh
        from quakerate.flows.report import report
        from quakerate.report.page.render import compile_templates

        compile_templates()  # while the server is still starting
        gc.freeze()
        gc.enable()
        with connected(server):
            return report(study) if refresh_with is None else refresh(study, **refresh_with)


def _announce(study: Study, published: "Published") -> None:
    for question, answer in published.answers.items():
        print(f"{question:<16}{answer}", file=sys.stderr)
    if published.is_sample:
        from quakerate.sample.source import refresh_command

        program = "quakerate" if shutil.which("quakerate") else sys.argv[0]
        print(
            f"\nThis is a sample, {published.n_events:,} earthquakes of 2020. For the full catalog, run:\n"
            f"    {program}{refresh_command(study).removeprefix('quakerate')}\n",
            file=sys.stderr,
        )
    print(published.page, flush=True)  # here a closed pipe ends the command quietly
