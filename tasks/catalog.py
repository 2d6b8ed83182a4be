"""Getting a study's events."""

import operator
from pathlib import Path

from quakerate.catalog.model import Catalog
from quakerate.catalog.scope import Scope
from quakerate.catalog.usgs.client import Client
from quakerate.catalog.usgs.store import Store
from quakerate.catalog.usgs.sync import sync
from quakerate.sample.chosen_event import centred
from quakerate.sample.model import Sample
from quakerate.sample.selection import select
from quakerate.sample.source import Call, find_source
from quakerate.study import Study
from quakerate.tasks.step import step


@step
def load_catalog(study: Study, call: Call = operator.call) -> tuple[Catalog, Store | None]:
    return find_source(study, call)


@step
def fetch_catalog(data_dir: Path, url: str, scope: Scope, *, full: bool, accept_removals: bool) -> Store:
    """A shared store that holds the scope, brought up to date."""
    return sync(data_dir, url, scope, full=full, accept_removals=accept_removals)


@step
def look_up_event(study: Study, code: str) -> Study:
    """With the id that USGS now prefers for its event, and the area that the event implies."""
    with Client(study.usgs_url, study.scope()) as client:
        found = client.event(code)
    return centred(study.model_copy(update={"event": found["id"].iloc[0]}), found)


@step
def select_events(catalog: Catalog, study: Study) -> Sample:
    return select(catalog, study)
