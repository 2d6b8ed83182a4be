"""One run from the command line: start a server, run a flow, say what it found."""

import gc
import os
import signal
from collections.abc import Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING

from quakerate._prefect_env import tune_for_a_run
from quakerate.flows.cli.announcements import announce
from quakerate.flows.cli.terminal import showing_progress
from quakerate.flows.server import connected
from quakerate.flows.server.private import PrivateServer
from quakerate.flows.server.settings import configured_url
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
    announce(study, published)


def _run(study: Study, refresh_with: Mapping[str, bool] | None) -> "Published":
    tune_for_a_run()
    gc.disable()  # until the run starts: imports make millions of objects and almost no garbage
    outputs.prepare(study.out, study.input)
    # It starts while this process imports. Only Prefect can tell whether a profile names another server.
    starting = nullcontext() if os.environ.get("PREFECT_API_URL") else PrivateServer()
    with starting as server, showing_progress():
        chart_runtime()  # a first run bundles it now, before the imports have taken their memory
        configured_url()  # Prefect's first import, where a bad setting is explained
        from quakerate.flows.refresh import refresh
        from quakerate.flows.report import report
        from quakerate.report.page.render import compile_templates

        compile_templates()  # while the server is still starting
        gc.freeze()
        gc.enable()
        with connected(server):
            return report(study) if refresh_with is None else refresh(study, **refresh_with)
