"""The process of one run of `serve`. It prints one line, which says how the run ended."""

import gc
import os
import sys
from contextlib import nullcontext
from uuid import UUID

from quakerate._prefect_env import tune_for_a_run
from quakerate.errors import QuakerateError, cause_of
from quakerate.flows.cli.announcements import one_line, site_line, told
from quakerate.flows.cli.terminal import showing_progress
from quakerate.flows.server import connected
from quakerate.flows.server.children import when_parent_ends


def main() -> None:
    tune_for_a_run()
    gc.disable()  # until the run starts: imports make millions of objects and almost no garbage
    try:
        with connected(), showing_progress() if "--progress" in sys.argv else nullcontext():
            print(_outcome())
    except QuakerateError as error:
        print(f"Failed: {cause_of(error)}")


def _outcome() -> str:
    from quakerate.flows.refresh import refresh
    from quakerate.flows.server.engine import execute
    from quakerate.flows.site import StudiesFailed, refresh_site

    gc.freeze()
    gc.enable()
    when_parent_ends(lambda: os._exit(1))
    run_id = UUID(sys.argv[1])
    if "--site" not in sys.argv:
        return f"Completed: {one_line(execute(refresh, run_id))}"
    try:
        return f"Completed: {site_line(execute(refresh_site, run_id))}"
    except StudiesFailed as error:
        return f"Failed: {error}{told(error.published)}"


if __name__ == "__main__":
    main()
