"""Getting a study's events."""

from quakerate.catalog.model import Catalog
from quakerate.catalog.usgs.store import Store
from quakerate.catalog.usgs.sync import sync
from quakerate.sample.model import Sample
from quakerate.sample.selection import select
from quakerate.sample.source import find_source
from quakerate.sample.study_store import next_store
from quakerate.study import Study
from quakerate.tasks.step import step


@step
def load_catalog(study: Study) -> tuple[Catalog, Store | None]:
    return find_source(study)


@step
def fetch_catalog(study: Study, *, full: bool, accept_removals: bool) -> Store:
    """The study's own store, brought up to date but not yet written."""
    shared = sync(study.data_dir, study.usgs_url, study.scope(), full=full, accept_removals=accept_removals)
    return next_store(study, shared, refreshed=True)


@step
def select_events(catalog: Catalog, study: Study) -> Sample:
    return select(catalog, study)
