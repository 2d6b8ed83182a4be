"""Rendering the three outputs and putting them in place."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from prefect.artifacts import create_table_artifact

from quakerate import outputs
from quakerate.catalog.usgs.store import Store
from quakerate.export import events_csv
from quakerate.sample import Sample
from quakerate.tasks.page import headlines, page
from quakerate.tasks.results import gather
from quakerate.tasks.runtime import chart_runtime
from quakerate.tasks.section import Section, step


@dataclass(frozen=True)
class Rendered:
    files: Mapping[str, bytes]
    # The first screen's answers, by question.
    answers: Mapping[str, str]
    n_events: int
    is_sample: bool


@dataclass(frozen=True)
class Published:
    page: Path
    answers: Mapping[str, str]
    n_events: int
    is_sample: bool


@step
def render_report(sample: Sample, sections: Sequence[Section]) -> Rendered:
    results = gather(sample, sections)
    downloads = {
        "events.csv": events_csv(sample),
        "results.json": json.dumps(results, indent=1, allow_nan=False).encode() + b"\n",
    }
    html = page(results, sections, runtime=chart_runtime(), downloads=downloads)
    files = downloads | {"index.html": html.encode()}
    return Rendered(files, headlines(results), len(sample.events), sample.catalog.kind == "sample")


@step
def publish_report(rendered: Rendered, folder: Path, store: Store | None = None) -> Published:
    outputs.publish(folder, {**rendered.files, **({store.path.name: store.encoded} if store else {})})
    rows = [{"question": question, "answer": answer} for question, answer in rendered.answers.items()]
    create_table_artifact(
        rows, key="quakerate-headline", description=f"From {rendered.n_events:,} earthquakes"
    )
    return Published(
        (folder / "index.html").resolve(), rendered.answers, rendered.n_events, rendered.is_sample
    )
