"""Getting a study's events."""

from quakerate.catalog.model import Catalog
from quakerate.catalog.selection import select
from quakerate.catalog.source import find_source
from quakerate.catalog.usgs.store import Store
from quakerate.sample import Sample
from quakerate.study import Study
from quakerate.tasks.section import step


@step
def load_catalog(study: Study) -> tuple[Catalog, Store | None]:
    return find_source(study)


@step
def select_events(catalog: Catalog, study: Study) -> Sample:
    return select(catalog, study)
