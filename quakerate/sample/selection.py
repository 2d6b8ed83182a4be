"""From a catalog and a study to the events that count."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from quakerate.catalog.files.formats.table import quoted
from quakerate.catalog.model import Catalog
from quakerate.catalog.places.regions import Region, box_name
from quakerate.catalog.scope import Scope
from quakerate.core import JEFFREYS, Bools, Gamma
from quakerate.errors import InputError
from quakerate.sample.chosen_event import centred, require_seen, suggestion
from quakerate.sample.depths import limits_depth, within_depths
from quakerate.sample.model import DAY, Sample
from quakerate.sample.observed import Observed, observed
from quakerate.sample.spreading import spread
from quakerate.sample.undecided import refuse_disputed, undecided
from quakerate.sample.uneven_files import evenly_covered_from
from quakerate.study import Study

MIN_EVENTS = 2
_NEARBY_COLUMNS = ["days", "mag", "longitude", "latitude", "depth_km", "in_region", "selected"]

# A newspaper's 234 events a year. It stands for the state of California at M3.5+ and for nothing else.
NEWSPAPER_RATE = 0.65
NEWSPAPER_COUNT = 234
NEWSPAPER_PRIOR = Gamma(1.0, 365 / NEWSPAPER_COUNT)


def select(catalog: Catalog, study: Study) -> Sample:
    """Apply the study's filters, within what the catalog's source observed."""
    if not isinstance(catalog, Catalog):
        raise InputError(
            f"select takes a Catalog, not a {type(catalog).__name__}. `read_catalog` makes one from files, "
            "and `catalog_from_frame` from a DataFrame."
        )
    study = centred(study, catalog.events)
    region = study.area()
    sample = _select(catalog, study, region, observed(catalog, study, region))
    needs_places = sample.has_locations and region.kind != "all"
    start = evenly_covered_from(catalog.files, sample.window, sample.events, needs_places=needs_places)
    if start > sample.window.start:
        sample = _select(catalog, study, region, observed(catalog, study, region, not_before=start))
    require_seen(study, catalog.events, sample.surroundings, sample.min_magnitude)
    refuse_disputed(catalog, sample.events)
    left_out = tuple(undecided(sample))
    return replace(sample, adjustments=(*sample.adjustments, *left_out))


def _select(catalog: Catalog, study: Study, region: Region, seen: Observed) -> Sample:
    window, threshold = seen.window, seen.min_magnitude
    table = catalog.events.assign(days=(catalog.events["time"] - window.start) / DAY).reset_index(drop=True)
    time, magnitude = table["time"], table["mag"].to_numpy()
    longitude, latitude = table["longitude"].to_numpy(), table["latitude"].to_numpy()

    live = (table["status"] != "deleted").to_numpy()
    earthquake = (table["type"] == "earthquake").to_numpy()
    before_end = (time < window.end).to_numpy()
    in_window = before_end & (time >= window.start).to_numpy()
    large_enough = magnitude >= threshold
    scope = Scope.around(start=window.start, box=region.box, min_magnitude=threshold)
    if catalog.coverage.box is None or region.kind == "all":
        located = nearby = in_region = np.ones(len(table), dtype=bool)
    else:
        located = np.isfinite(longitude + latitude)
        nearby = scope.box.contains(longitude, latitude)
        in_region = region.contains(longitude, latitude)

    at_depth, by_depth = within_depths(table, study), {}
    if limits_depth(study):
        by_depth = {
            "rows without a depth": (
                table["depth_km"].notna().to_numpy(),
                "Set no limit of depth, or name the column with --column depth=HEADING.",
            ),
            "events at other depths": (at_depth, "Change --min-depth or --max-depth."),
        }

    # What each filter removes, the rows that it keeps, and the way out if it keeps too few.
    other_types = _other_types(table["type"][~earthquake])
    filters = {
        "deleted records": (live, "Use a catalog that has live records."),
        "blasts and other events that are not earthquakes": (earthquake, other_types),
        "rows without a magnitude": (np.isfinite(magnitude), "Use a catalog with magnitudes."),
        "events outside the time window": (in_window, "Change --start or --end."),
        "rows without a location": (located, "Use --region all, which needs no location."),
        "events outside the region": (in_region, _elsewhere(catalog)),
        **by_depth,
        f"events below magnitude {threshold:g}": (large_enough, "Lower --min-magnitude."),
    }
    try:
        selected, removed = _apply(filters, magnitude, region.name if catalog.coverage.box else seen.area)
    except InputError as few:
        instead = "" if study.event else suggestion(table[live & earthquake & nearby], window.end)
        raise InputError(f"{few}{instead}") from None

    # Every source is cut to the same margins, so that files and a store give the same results.
    history_start = max([scope.start, *(gap.end for gap in seen.breaks if gap.end <= window.start)])
    real = live & earthquake & at_depth
    in_scope = real & nearby & before_end & (time >= history_start).to_numpy()
    around = in_scope & large_enough
    in_scope &= magnitude >= max(scope.magnitude_floor, catalog.coverage.lowest_magnitude)
    any_size = real & in_window & in_region & (magnitude >= catalog.coverage.lowest_magnitude)
    if catalog.time_resolution_days:
        window_days = (window.end - window.start) / DAY
        smaller = any_size | in_scope
        table = spread(table, first=around, then=smaller, window_days=window_days, seed=study.seed)
    flagged = table.assign(in_region=in_region[table.index], selected=selected[table.index])
    newspaper = region.kind == "california" and seen.whole_region and threshold == 3.5
    null_rate, null_rate_origin = _claim(study, newspaper)
    prior, prior_origin = _prior(study, newspaper)
    return Sample(
        catalog=catalog,
        study=study,
        region=region,
        area=seen.area,
        window=window,
        min_magnitude=threshold,
        events=_rows(table, selected),
        surroundings=_rows(flagged, around),
        nearby=_rows(flagged[_NEARBY_COLUMNS], in_scope),
        history_start=max(history_start, catalog.coverage.period.start),
        all_magnitudes=_rows(table, any_size),
        removed={**catalog.removed, **removed},
        adjustments=seen.adjustments,
        warnings=catalog.warnings,
        null_rate=null_rate,
        null_rate_origin=null_rate_origin,
        prior=prior,
        prior_origin=prior_origin,
    )


def _other_types(types: pd.Series) -> str:
    commonest = ", ".join(map(quoted, types.value_counts().index[:3]))
    return f"Their types include {commonest}. If that column means something else, add --column type=."


def _elsewhere(catalog: Catalog) -> str:
    box = catalog.coverage.box
    where = f"The rows lie in {box_name(box)}. " if box and catalog.files else ""
    return f"{where}Change --region, --near, --bbox or --circle; --region all keeps all."


def _apply(
    filters: dict[str, tuple[Bools, str]], magnitude: np.ndarray, area: str
) -> tuple[Bools, dict[str, int]]:
    kept = np.ones(len(magnitude), dtype=bool)
    removed = {}
    for removes, (keeps, way_out) in filters.items():
        before, kept = kept, kept & keeps
        removed[removes] = int(before.sum() - kept.sum())
        if kept.sum() < MIN_EVENTS <= before.sum():
            largest = f" The largest is M{magnitude[before].max():g}." if len(removed) == len(filters) else ""
            raise InputError(
                f"A study needs at least {MIN_EVENTS} earthquakes, and this one has {kept.sum()} in {area}: "
                f"of the {before.sum():,} rows still left, {removed[removes]:,} are {removes}."
                f"{largest} {way_out}"
            )
    if kept.sum() < MIN_EVENTS:
        raise InputError(
            f"A study needs at least {MIN_EVENTS} earthquakes, and the catalog has {kept.sum()}."
        )
    return kept, removed


def _rows(table: pd.DataFrame, keep: Bools) -> pd.DataFrame:
    """`keep` is in the catalog's order, which the table's index recalls."""
    return table[keep[table.index]].reset_index(drop=True)


def _claim(study: Study, newspaper: bool) -> tuple[float | None, Literal["newspaper", "option", "none"]]:
    if study.null_rate is not None:
        return study.null_rate, "option"
    return (NEWSPAPER_RATE, "newspaper") if newspaper else (None, "none")


def _prior(
    study: Study, newspaper: bool
) -> tuple[Gamma, Literal["newspaper", "option", "claim", "jeffreys"]]:
    if study.prior is not None:
        return Gamma(*study.prior), "option"
    if newspaper:
        return NEWSPAPER_PRIOR, "newspaper"
    if study.null_rate is not None:
        return Gamma(1.0, 1 / study.null_rate), "claim"
    return JEFFREYS, "jeffreys"
