"""The earthquake that --event names, and the area that it implies."""

import math

import pandas as pd

from quakerate.errors import InputError
from quakerate.study import Study

# A circle this wide holds the zone of an M7.4. Coarse steps keep it, and its store, through most revisions.
RADIUS_STEP_KM = 150
_STEP_FROM_MAGNITUDES = (7.5, 8.3, 8.7)
_LARGE, _RECENT = 5.0, pd.Timedelta(days=30)


def named_rows(events: pd.DataFrame, study: Study) -> pd.DataFrame:
    return events[(events["id"] == study.event) & (events["status"] != "deleted")]


def centred(study: Study, events: pd.DataFrame) -> Study:
    """With a circle around its event, unless it has an area of its own."""
    if study.event is None:
        return study
    if (rows := named_rows(events, study)).empty:
        raise InputError(
            f"--event {study.event}: the catalog has no earthquake of that id. "
            "A USGS id ends the address of the event's page, as ci38457511 does."
        )
    event = rows.iloc[0]
    if not math.isfinite(event["latitude"] + event["longitude"] + event["mag"]):
        raise InputError(f"--event {study.event}: the catalog gives it no position, or no magnitude.")
    if study.has_area:
        return study
    radius_km = RADIUS_STEP_KM * (1.0 + sum(event["mag"] >= size for size in _STEP_FROM_MAGNITUDES))
    centre = (round(float(event[name]), 1) for name in ("latitude", "longitude"))
    return study.model_copy(update={"circle": (*centre, radius_km)})


def require_seen(study: Study, events: pd.DataFrame, surroundings: pd.DataFrame, threshold: float) -> None:
    """The analyses know only of the `surroundings`."""
    if study.event is None or not named_rows(surroundings, study).empty:
        return
    event = named_rows(events, study).iloc[0]
    if event["type"] != "earthquake":
        cause = "is not listed as an earthquake"
    elif event["mag"] < threshold:
        cause = f"is below the threshold, {threshold:g}. Lower --min-magnitude"
    else:
        cause = (
            "is not in or near this study's area, window and depths. Leave out the options that exclude it"
        )
    raise InputError(f"--event {study.event}, the M{event['mag']:g} of {event['time'].date()}, {cause}.")


def suggestion(near: pd.DataFrame, end: pd.Timestamp) -> str:
    """For a study with too few events of its own, which may have been meant for a large one nearby."""
    large = near[(near["mag"] >= _LARGE) & near["time"].between(end - _RECENT, end, inclusive="left")]
    if (large := large[(large["id"] != "") & large["latitude"].notna()]).empty:
        return ""
    event = large.nlargest(1, "mag").iloc[0]
    return (
        f" For the outlook after the M{event['mag']:g} of {event['time'].date()}, "
        f"give --event {event['id']} in place of the area, --start and --min-magnitude."
    )
