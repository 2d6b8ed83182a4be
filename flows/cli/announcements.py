"""What the commands say about a finished report."""

import shutil
import sys
from typing import TYPE_CHECKING

from quakerate.flows.cli.terminal import printable

if TYPE_CHECKING:
    from quakerate.study import Study
    from quakerate.tasks.publish import Published


def announce(study: "Study", published: "Published") -> None:
    """After `report` or `refresh`."""
    for label, text in published.findings.summary():
        print(f"{label:<16}{printable(text)}", file=sys.stderr)
    if published.findings.source.kind == "sample":
        from quakerate.sample.source import refresh_command

        program = "quakerate" if shutil.which("quakerate") else sys.argv[0]
        command = program + refresh_command(study).removeprefix("quakerate")
        if command != published.findings.run.refresh_command:
            print(f"{'':<16}Here, that is: {command}", file=sys.stderr)
    print(published.page, flush=True)  # here a closed pipe ends the command quietly


def one_line(published: "Published") -> str:
    """For the log of `serve`."""
    findings = published.findings
    notes = "".join(f" Note: {notice.text}" for notice in findings.notices)
    return f"{findings.sample.n_events:,} earthquakes. {findings.answers.how_often}{notes}"
