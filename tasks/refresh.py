"""Getting the catalog from the event service."""

from quakerate.catalog.usgs.store import Store
from quakerate.catalog.usgs.study_store import next_store
from quakerate.catalog.usgs.sync import sync
from quakerate.study import Study
from quakerate.tasks.section import step


@step
def fetch_catalog(study: Study, *, full: bool, accept_removals: bool) -> Store:
    """The study's own store, brought up to date but not yet written."""
    shared = sync(study.data_dir, study.usgs_url, study.scope(), full=full, accept_removals=accept_removals)
    return next_store(study, shared, refreshed=True)
