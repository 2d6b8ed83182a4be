"""Which catalog answers a study when there is no network: its files, else a store, else the sample."""

import operator
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any

from quakerate.catalog.bundled import SAMPLE_COVERAGE, sample_catalog
from quakerate.catalog.files.formats.times import DateOrder
from quakerate.catalog.files.reading import read_catalog
from quakerate.catalog.model import Catalog, Period
from quakerate.catalog.places.geometry import Box
from quakerate.catalog.usgs.store import Store, list_stores, open_store
from quakerate.catalog.usgs.versions import CatalogVersions
from quakerate.errors import InputError
from quakerate.options import SELECTION_OPTIONS, command_line
from quakerate.sample.chosen_event import centred, named_rows
from quakerate.sample.study_store import next_store
from quakerate.study import Study

WHOLE_REGION = 0.999

# Calls a reader with its arguments. That of a site remembers the result, for the other studies.
Call = Callable[..., Any]


def find_catalog(study: Study) -> tuple[Catalog, CatalogVersions | None]:
    """The catalog and, if it is a stored one, the study's history of refreshes."""
    catalog, store = find_source(study)
    return catalog, store.history if store else None


def find_source(study: Study, call: Call = operator.call) -> tuple[Catalog, Store | None]:
    """The catalog and, if it is a stored one, the study's own store, to be published with its report."""
    if study.input:
        return call(_read_files, study.input, study.date_order, study.column), None

    study = _centred_offline(study, call)
    region, start, scope = study.area(), study.start_or_default(), study.scope()
    for info in list_stores(study.data_dir, study.usgs_url, scope):
        if info.scope.holds(scope):
            store = next_store(study, call(open_store, info.path), refreshed=False)
            return store.catalog(), store

    def reaches(box: Box | None, period: Period) -> bool:
        overlaps = start < period.end and (study.end_time() or period.end) > period.start
        return overlaps and box is not None and region.share_inside(box) >= WHOLE_REGION

    # Every store must now be readable, since a damaged one may be the one that served this study.
    stores = list_stores(study.data_dir, study.usgs_url)
    if any(reaches(info.scope.box, Period(info.scope.start, info.watermark)) for info in stores):
        raise InputError(
            f"No stored catalog holds all that this study needs: {region.name} and its surroundings, from "
            f"{scope.start.date()}, down to magnitude {scope.magnitude_floor:g}. "
            f"Get it with: {refresh_command(study)}"
        )
    if reaches(SAMPLE_COVERAGE.box, SAMPLE_COVERAGE.period):
        return call(sample_catalog), None
    raise InputError(
        f"No stored catalog covers {region.name} in this window, and the bundled sample holds only "
        f"California in 2020. Give a file with --input, or get the catalog with: {refresh_command(study)}"
    )


def _centred_offline(study: Study, call: Call) -> Study:
    """The event says which area is wanted, so it must be found before the store can be chosen."""
    if study.event is None or study.has_area:
        return study
    stores = (call(open_store, info.path).catalog() for info in list_stores(study.data_dir, study.usgs_url))
    for catalog in chain(stores, map(call, [sample_catalog])):
        if not named_rows(catalog.events, study).empty:
            return centred(study, catalog.events)
    raise InputError(
        f"--event {study.event}: no stored catalog has an earthquake of that id. "
        f"Check it, give a file with --input, or ask USGS with: {refresh_command(study)}"
    )


def _read_files(paths: tuple[Path, ...], date_order: DateOrder | None, column: tuple[str, ...]) -> Catalog:
    """Its arguments are hashable, so that a `call` can remember the result."""
    return read_catalog(*paths, date_order=date_order, columns=dict(each.split("=", 1) for each in column))


def refresh_command(study: Study) -> str:
    return command_line(study, "refresh", (*SELECTION_OPTIONS, "timezone", "data_dir", "usgs_url"))
