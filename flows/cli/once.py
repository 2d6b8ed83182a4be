"""One run from the command line: start a server, run a flow, say what it found."""

import gc
import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext

from quakerate._prefect_env import tune_for_a_run
from quakerate.flows.cli.announcements import announce, announce_site
from quakerate.flows.cli.terminal import showing_progress
from quakerate.flows.server import connected
from quakerate.flows.server.private import PrivateServer
from quakerate.flows.server.settings import configured_url
from quakerate.report import outputs
from quakerate.report.page.runtime import chart_runtime
from quakerate.site import Site
from quakerate.study import Study

INTERRUPTED = 130


def run_once(subject: Study | Site, refresh_with: Mapping[str, bool] | None = None) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if isinstance(subject, Site):
            _run_site(subject, refresh_with)
        else:
            _run_study(subject, refresh_with)
    except KeyboardInterrupt:
        # Tasks still running would go on logging to a server that has stopped. Every file is whole already.
        os._exit(INTERRUPTED)


def _run_study(study: Study, refresh_with: Mapping[str, bool] | None) -> None:
    outputs.prepare(study.out, study.input)
    with _started():
        from quakerate.flows.refresh import refresh
        from quakerate.flows.report import report

        published = report(study) if refresh_with is None else refresh(study, **refresh_with)
    announce(study, published)


def _run_site(site: Site, refresh_with: Mapping[str, bool] | None) -> None:
    outputs.prepare(site.out)
    failure = None
    with _started():
        from quakerate.flows.site import StudiesFailed, refresh_site, report_site

        try:
            published = report_site(site) if refresh_with is None else refresh_site(site, **refresh_with)
        except StudiesFailed as error:
            published, failure = error.published, error
    announce_site(published)
    if failure:
        raise failure


@contextmanager
def _started() -> Iterator[None]:
    tune_for_a_run()
    gc.disable()  # until the run starts: imports make millions of objects and almost no garbage
    # It starts while this process imports. Only Prefect can tell whether a profile names another server.
    starting = nullcontext() if os.environ.get("PREFECT_API_URL") else PrivateServer()
    with starting as server, showing_progress():
        chart_runtime()  # a first run bundles it now, before the imports have taken their memory
        configured_url()  # Prefect's first import, where a bad setting is explained
        import quakerate.flows.site  # noqa: F401 (and with it every flow)
        from quakerate.report.page.render import compile_templates

        compile_templates()  # while the server is still starting
        gc.freeze()
        gc.enable()
        with connected(server):
            yield
