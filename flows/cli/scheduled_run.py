"""The process of one run of `serve`. It prints one line, which says how the run ended."""

import os
import sys
from contextlib import nullcontext
from uuid import UUID

from quakerate._prefect_env import tune_for_a_run
from quakerate.errors import QuakerateError
from quakerate.flows.cli.announcements import one_line
from quakerate.flows.cli.terminal import showing_progress
from quakerate.flows.server import connected
from quakerate.flows.server.children import when_parent_ends


def main() -> None:
    tune_for_a_run()
    try:
        with connected(), showing_progress() if "--progress" in sys.argv else nullcontext():
            from quakerate.flows.refresh import refresh
            from quakerate.flows.server.engine import execute

            when_parent_ends(lambda: os._exit(1))
            print(f"Completed: {one_line(execute(refresh, UUID(sys.argv[1])))}")
    except QuakerateError as error:
        print(f"Failed: {error}")


if __name__ == "__main__":
    main()
