"""Putting the report in place, and its answers in Prefect."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from prefect.artifacts import create_table_artifact

from quakerate.catalog.usgs.store import Store
from quakerate.findings.model import Findings
from quakerate.report import outputs
from quakerate.report.files import render
from quakerate.tasks.step import step


@dataclass(frozen=True)
class Published:
    page: Path
    findings: Findings

    @property
    def answers(self) -> Mapping[str, str]:
        return self.findings.answers.by_question()


@step
def publish_report(findings: Findings, folder: Path, store: Store | None = None) -> Published:
    outputs.publish(folder, render(findings) | ({store.path.name: store.encoded} if store else {}))
    rows = [{"question": label, "answer": text} for label, text in findings.summary()]
    description = f"From {findings.sample.n_events:,} earthquakes"
    create_table_artifact(rows, key="quakerate-headline", description=description)
    return Published((folder / "index.html").resolve(), findings)
