"""What the commands say about a finished report."""

import shutil
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from quakerate.flows.cli.terminal import printable

if TYPE_CHECKING:
    from quakerate.study import Study
    from quakerate.tasks.publish import Published, PublishedSite

_LOGGED = {"Now": "Now in", "Note": "Note on"}


def announce(study: "Study", published: "Published") -> None:
    """After `report` or `refresh`."""
    _table(published.findings.summary() + published.told.summary())
    if published.findings.source.kind == "sample":
        from quakerate.sample.source import refresh_command

        program = "quakerate" if shutil.which("quakerate") else sys.argv[0]
        command = program + refresh_command(study).removeprefix("quakerate")
        if command != published.findings.run.refresh_command:
            print(f"{'':<16}Here, that is: {command}", file=sys.stderr)
    print(published.page, flush=True)  # here a closed pipe ends the command quietly


def announce_site(published: "PublishedSite") -> None:
    for study in published.studies:
        print(f"\n{study.name}{': failed' if study.failure else ''}", file=sys.stderr)
        _table(study.summary)
    print(file=sys.stderr)
    _table(published.told.summary())
    print(published.page, flush=True)


def _table(rows: Iterable[tuple[str, str]]) -> None:
    for label, text in rows:
        print(f"{label:<16}{printable(text)}", file=sys.stderr)


def one_line(published: "Published") -> str:
    """For the log of `serve`."""
    findings = published.findings
    notes = "".join(f" Note: {notice.text}" for notice in findings.notices)
    now = f"Now: {findings.answers.now} " if findings.answers.now else ""
    usual = f"{findings.sample.n_events:,} earthquakes. {findings.answers.how_often}"
    return f"{now}{usual}{notes}{told(published)}"


def site_line(published: "PublishedSite") -> str:
    """For the log of `serve`. The answers of many studies would not fit: each has its artifact."""
    notes = "".join(
        f" {_LOGGED[label]} {study.name}: {text}"
        for wanted in _LOGGED
        for study in published.studies
        for label, text in study.summary
        if label == wanted
    )
    return f"{', '.join(study.name for study in published.studies)}.{notes}{told(published)}"


def told(published: "Published | PublishedSite") -> str:
    return "".join(f" {label}: {text.removesuffix('.')}." for label, text in published.told.summary())
