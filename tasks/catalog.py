"""Getting a study's events."""

from quakerate.catalog.model import Catalog
from quakerate.catalog.usgs.history import History
from quakerate.sample.model import Sample
from quakerate.sample.selection import select
from quakerate.sample.source import find_catalog
from quakerate.study import Study
from quakerate.tasks.section import step


@step
def load_catalog(study: Study) -> tuple[Catalog, History | None]:
    return find_catalog(study)


@step
def select_events(catalog: Catalog, study: Study) -> Sample:
    return select(catalog, study)
