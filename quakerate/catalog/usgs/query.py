"""How a scope is put to the event service."""

import pandas as pd

from quakerate.catalog.scope import Scope


def parameters(scope: Scope, start: pd.Timestamp, end: pd.Timestamp) -> dict[str, str]:
    """The search for a stretch of the scope, both ends included. Without a start it would cover 30 days."""
    # The service takes longitudes from -360 to 360.
    turn = 360 if scope.box.east > 360 else 0
    return {
        "format": "geojson",
        "starttime": wire_time(start),
        "endtime": wire_time(end),
        "minlatitude": str(scope.box.south),
        "maxlatitude": str(scope.box.north),
        "minlongitude": str(round(scope.box.west - turn, 10)),
        "maxlongitude": str(round(scope.box.east - turn, 10)),
        "minmagnitude": str(scope.magnitude_floor),
    }


def wire_time(time: pd.Timestamp) -> str:
    """In whole seconds, since the service discards fractions."""
    return time.tz_convert(None).isoformat(timespec="seconds")
