"""Cutting a study to what its source observed: unobserved time, area or magnitudes are never quiet ones."""

from dataclasses import dataclass

import pandas as pd

from quakerate.catalog.files.extent import COMCAT_ROW_LIMIT
from quakerate.catalog.model import Catalog, Period
from quakerate.catalog.places.regions import Region
from quakerate.core import Notice
from quakerate.errors import InputError
from quakerate.sample.depths import at_depths, limits_depth
from quakerate.sample.silences import refuse_silences
from quakerate.sample.uneven_files import floor_of_short_files
from quakerate.study import AREA_OPTIONS, Study

# The box around a file's rows always falls a little short of the area that was searched.
WHOLE_REGION_IN_FILES = 0.95

_TOO_COARSE = "the files' times are too coarse to tell which events came before"
_CUT_SHORT = f"stops at {COMCAT_ROW_LIMIT:,} rows, the most that one ComCat query returns"
_NAME_THEM = "If they stand under other headings, add --column latitude=HEADING --column longitude=HEADING."
_AREA_OF_FILES = "the area of these files"
_SOURCES = {"files": "the files", "store": "the stored catalog", "sample": "the bundled sample"}


@dataclass(frozen=True)
class Observed:
    window: Period
    min_magnitude: float
    area: str
    whole_region: bool
    breaks: tuple[Period, ...]
    adjustments: tuple[Notice, ...]


def observed(
    catalog: Catalog, study: Study, region: Region, *, not_before: pd.Timestamp | None = None
) -> Observed:
    """`not_before` is where files that cover the whole area begin, if narrower ones come first."""
    source = _SOURCES[catalog.kind]
    window, adjustments = _window(catalog, study)
    if not_before:
        text = f"The window starts on {not_before.date()}, since the earlier files cover a smaller area."
        window, adjustments = Period(not_before, window.end), [*adjustments, Notice("window_cut", text)]

    # What an export lost at its limit was not quiet, whatever --continuous says.
    cuts = {file.cut_at: file.name for file in catalog.files if file.cut_at}
    breaks = tuple(
        gap for gap in catalog.breaks if not study.continuous or cuts.keys() & {gap.start, gap.end}
    )
    for gap in breaks:
        if gap.start < window.end and gap.end > window.start:
            cut = cuts.get(gap.start) or cuts.get(gap.end)
            raise InputError(
                f"No file covers {gap.start.date()} to {gap.end.date()}, and a study is one unbroken window. "
                f"Add the missing file, or keep to one side with --end {gap.start.date()} or "
                f"--start {gap.end.ceil('D').date()}. "
                + (
                    f"{cut} {_CUT_SHORT}."
                    if cut
                    else "If the stretch was observed and quiet, add --continuous."
                )
            )
    for edge, side in ((window.start, "starts"), (window.end, "ends")):
        if edge in cuts:
            text = f"{cuts[edge]} {_CUT_SHORT}, so the window {side} with its last row, at {_minute(edge)}."
            adjustments.append(Notice("export_cut_short", text))
    refuse_silences(catalog, study, window, spare_history=True)
    if not_before:
        breaks = (*breaks, Period(catalog.coverage.period.start, not_before))

    threshold, floor = study.min_magnitude, catalog.coverage.lowest_magnitude
    floor = floor_of_short_files(catalog.files, window, region, max(threshold, floor))
    if floor > threshold:
        text = f"The threshold is raised from magnitude {threshold:g} to {floor:g}, the floor of {source}."
        adjustments.append(Notice("threshold_raised", text))
        threshold = floor

    area, whole_region, box = region.name, True, catalog.coverage.box
    if box is None:
        if region.kind != "all" and any(getattr(study, name) for name in AREA_OPTIONS):
            headings = f" Their headings are {catalog.unlocated_headings}." * bool(catalog.unlocated_headings)
            raise InputError(
                f"The files have no coordinates, so nothing tells which rows lie in {region.name}.{headings} "
                f"{_NAME_THEM} To count every row, use --region all."
            )
        area, whole_region = study.title or _AREA_OF_FILES, False
        adjustments.append(
            Notice("no_coordinates", f"The files have no coordinates, so no region was applied. {_NAME_THEM}")
        )
    elif study.title and region.kind == "all":
        whole_region = False
    elif catalog.kind == "files" and (share := region.share_inside(box)) < WHOLE_REGION_IN_FILES:
        area, whole_region = _AREA_OF_FILES, False
        if region.kind != "all":
            area = f"the part of {region.name} in these files"
            extent = f"{share:.0%}" if share >= 0.01 else "under 1%"
            text = f"The box around the files' rows holds {extent} of {region.name}."
            adjustments.append(Notice("part_of_region", text))
    if limits_depth(study):
        area, whole_region = at_depths(area, study), False
    if catalog.subset:
        area, whole_region = f"{area} ({catalog.subset})", False
    return Observed(window, threshold, area, whole_region, breaks, tuple(adjustments))


def _window(catalog: Catalog, study: Study) -> tuple[Period, list[Notice]]:
    source, period = _SOURCES[catalog.kind], catalog.coverage.period
    if catalog.kind == "files":
        # Exports are asked for by date, so their first and last day were observed whole.
        earliest, latest = period.start.floor("D"), period.end.ceil("D")
        cut = {file.cut_at for file in catalog.files}
        earliest, latest = (
            period.start if period.start in cut else earliest,
            period.end if period.end in cut else latest,
        )
        start = pd.Timestamp(study.start_time() or period.start)
    else:
        earliest, latest = period.start, period.end
        start = pd.Timestamp(study.start_or_default())
    end = pd.Timestamp(study.end_time() or period.end)

    asked = Period(max(start, earliest), min(end, latest))
    if asked.start >= asked.end:
        raise InputError(
            f"The study's window lies outside that of {source}, "
            f"{period.start.date()} to {period.end.date()}. Change --start or --end."
        )
    window = _in_whole_spans(asked, catalog) if catalog.time_resolution_days else asked
    cuts = []
    if start < earliest and (study.start or catalog.kind != "sample"):
        cuts.append(f"The window starts with {source}, on {window.start.date()}, not on {start.date()}.")
    elif window.start != asked.start:
        cuts.append(f"The window starts at {_minute(window.start)}: {_TOO_COARSE} {_minute(start)}.")
    if end > latest:
        cuts.append(f"The window ends with {source}, at {_minute(window.end)}, not on {end.date()}.")
    elif window.end != asked.end:
        cuts.append(f"The window ends at {_minute(window.end)}: {_TOO_COARSE} {_minute(end)}.")
    return window, [Notice("window_cut", text) for text in cuts]


def _in_whole_spans(window: Period, catalog: Catalog) -> Period:
    """Leaves out a day (hour, minute) that an edge divides: its events could lie on either side."""
    cut = catalog.events.loc[catalog.events["time_span"] > pd.Timedelta(0), ["time", "time_span"]]
    times, spans, period = cut["time"], cut["time_span"], catalog.coverage.period
    reach = pd.Interval(times.min().floor("D"), (times + spans).max().ceil("D"), closed="both")
    start, end = window.start, window.end
    if start in reach and start != period.start:
        following = min(int(times.searchsorted(start)), len(cut) - 1)
        start += (times.iloc[following] - start) % spans.iloc[following]
    if end in reach and end != period.end:
        previous = max(int(times.searchsorted(end)) - 1, 0)
        end -= (end - times.iloc[previous]) % spans.iloc[previous]
    if start >= end:
        raise InputError("The files' times are too coarse for so short a window. Change --start or --end.")
    return Period(start, end)


def _minute(moment: pd.Timestamp) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00") + " UTC"
