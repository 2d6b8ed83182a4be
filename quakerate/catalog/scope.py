"""The part of the world's catalog that a study needs."""

from dataclasses import dataclass
from typing import Annotated, Self

import pandas as pd
from pydantic import PlainSerializer, PlainValidator

from quakerate.catalog.places.geometry import Box
from quakerate.core import Bools

# The map, declustering, ETAS and the completeness check look beyond the study's own events.
MARGIN_DEGREES = 1.5
HISTORY_YEARS = 5
MAGNITUDES_BELOW = 1.0

# ISO 8601 in a store's header.
StoredTime = Annotated[
    pd.Timestamp, PlainValidator(lambda text: pd.Timestamp(text)), PlainSerializer(pd.Timestamp.isoformat)
]


@dataclass(frozen=True)
class Scope:
    """Events of every type from `start` on, inside `box`, at or above `magnitude_floor`."""

    start: StoredTime
    box: Box
    magnitude_floor: float

    @classmethod
    def around(cls, *, start: pd.Timestamp, box: Box, min_magnitude: float) -> Self:
        return cls(
            start - pd.DateOffset(years=HISTORY_YEARS),
            box.padded(MARGIN_DEGREES),
            round(min_magnitude - MAGNITUDES_BELOW, 6),
        )

    def contains(self, events: pd.DataFrame) -> Bools:
        within: Bools = ((events["time"] >= self.start) & (events["mag"] >= self.magnitude_floor)).to_numpy()
        return within & self.box.contains(events["longitude"], events["latitude"])

    @property
    def square_degrees(self) -> float:
        return (self.box.east - self.box.west) * (self.box.north - self.box.south)

    def holds(self, other: "Scope") -> bool:
        return (
            self.start <= other.start
            and self.box.holds(other.box)
            and self.magnitude_floor <= other.magnitude_floor
        )
