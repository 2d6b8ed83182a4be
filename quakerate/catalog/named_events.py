"""Single events, as tables and sentences name them."""

from dataclasses import dataclass

import pandas as pd

EVENT_PAGE = "https://earthquake.usgs.gov/earthquakes/eventpage/"

# A ComCat id is a network's code, then that network's own code, which holds a digit.
_COMCAT_ID = (
    r"(?:ak|at|av|ci|ew|hv|iscgem|ld|mb|nc|nm|nn|official|ok|pr|pt|se|tx|us|uu|uw)[a-z]*[0-9][a-z0-9_]*"
)


@dataclass(frozen=True)
class Event:
    time: pd.Timestamp
    mag: float
    place: str
    id: str
    url: str | None


def has_usgs_page(events: pd.DataFrame) -> "pd.Series[bool]":
    return events["id"].str.fullmatch(_COMCAT_ID)


def listed(events: pd.DataFrame) -> tuple[Event, ...]:
    rows = zip(
        events["time"], events["mag"], events["place"], events["id"], has_usgs_page(events), strict=True
    )
    return tuple(
        Event(time, mag, place, code, EVENT_PAGE + code if linked else None)
        for time, mag, place, code, linked in rows
    )


def largest(events: pd.DataFrame, count: int) -> tuple[Event, ...]:
    return listed(events.nlargest(count, "mag"))
