"""Putting the report in place, and its answers in Prefect."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from prefect.artifacts import create_table_artifact

from quakerate.alerts.telling import Told
from quakerate.catalog.usgs.store import Store
from quakerate.findings.model import Findings
from quakerate.report import outputs
from quakerate.report.files import render
from quakerate.report.page.overview import overview
from quakerate.site import Site
from quakerate.tasks.step import step


@dataclass(frozen=True)
class Published:
    page: Path
    findings: Findings
    told: Told = field(default_factory=Told)

    @property
    def answers(self) -> Mapping[str, str]:
        return self.findings.answers.by_question()


@dataclass(frozen=True)
class Outcome:
    """Of one study of a site."""

    name: str
    page: Path | None = None
    summary: tuple[tuple[str, str], ...] = ()
    failure: str | None = None


@dataclass(frozen=True)
class PublishedSite:
    page: Path
    studies: tuple[Outcome, ...]
    told: Told


@step
def publish_report(findings: Findings, folder: Path, store: Store | None = None) -> Published:
    outputs.publish(folder, render(findings) | ({store.path.name: store.encoded} if store else {}))
    rows = [{"question": label, "answer": text} for label, text in findings.summary()]
    description = f"From {findings.sample.n_events:,} earthquakes"
    create_table_artifact(rows, key="quakerate-headline", description=description)
    return Published((folder / "index.html").resolve(), findings)


@step
def publish_overview(site: Site, failed: Collection[str]) -> Path:
    return outputs.publish_overview(site.out, lambda: overview(site, failed))
