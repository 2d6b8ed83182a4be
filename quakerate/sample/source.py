"""Which catalog answers a study when there is no network: its files, else a store, else the sample."""

from quakerate.catalog.bundled import SAMPLE_COVERAGE, sample_catalog
from quakerate.catalog.files.reading import read_catalog
from quakerate.catalog.model import Catalog, Period
from quakerate.catalog.places.geometry import Box
from quakerate.catalog.usgs.history import History
from quakerate.catalog.usgs.store import list_stores, open_store
from quakerate.errors import InputError
from quakerate.options import SELECTION_OPTIONS, command_line
from quakerate.study import Study

WHOLE_REGION = 0.999


def find_catalog(study: Study) -> tuple[Catalog, History | None]:
    """The catalog and, if it is a stored one, its past refreshes."""
    if study.input:
        return read_catalog(*study.input, date_order=study.date_order), None

    region, start = study.area(), study.start_or_default()

    def reaches(box: Box | None, period: Period) -> bool:
        overlaps = start < period.end and (study.end is None or study.end > period.start)
        return overlaps and box is not None and region.share_inside(box) >= WHOLE_REGION

    stores = [
        store
        for store in list_stores(study.data_dir, study.usgs_url)
        if reaches(store.scope.box, Period(store.scope.start, store.watermark))
    ]
    # A store that would cut the window or raise the threshold is a last resort, however fresh.
    whole = [s for s in stores if s.scope.start <= start and s.scope.magnitude_floor <= study.min_magnitude]
    if stores:
        store = open_store((whole or stores)[0].path)
        return store.catalog(), store.history
    if reaches(SAMPLE_COVERAGE.box, SAMPLE_COVERAGE.period):
        return sample_catalog(), None
    raise InputError(
        f"No stored catalog covers {region.name} in this window, and the bundled sample holds only "
        f"California in 2020. Give a file with --input, or get the catalog with: {refresh_command(study)}"
    )


def refresh_command(study: Study) -> str:
    return command_line(study, "refresh", (*SELECTION_OPTIONS, "data_dir", "usgs_url"))
