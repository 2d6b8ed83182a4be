"""What the commands say about a finished report."""

import shutil
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quakerate.study import Study
    from quakerate.tasks.publish import Published


def announce(study: "Study", published: "Published") -> None:
    """After `report` or `refresh`."""
    for question, answer in published.answers.items():
        print(f"{question:<16}{answer}", file=sys.stderr)
    if published.is_sample:
        from quakerate.catalog.source import refresh_command

        program = "quakerate" if shutil.which("quakerate") else sys.argv[0]
        print(
            f"\nThis is a sample, {published.n_events:,} earthquakes of 2020. For the full catalog, run:\n"
            f"    {program}{refresh_command(study).removeprefix('quakerate')}\n",
            file=sys.stderr,
        )
    print(published.page, flush=True)  # here a closed pipe ends the command quietly


def one_line(published: "Published") -> str:
    """For the log of `serve`."""
    how_often, *_ = published.answers.values()
    return f"{published.n_events:,} earthquakes. {how_often}"
