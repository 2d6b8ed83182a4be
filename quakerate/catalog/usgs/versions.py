"""What the catalog held at each past refresh, kept as versions of events."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from quakerate.catalog.model import COLUMNS
from quakerate.catalog.scope import StoredTime

# `ids` is every id of the event as the service writes them: ",nc72744490,us10007n66,".
EVENT_COLUMNS = {**COLUMNS, "ids": "str"}
VERSION_COLUMNS = {**EVENT_COLUMNS, "first_refresh": "int64", "last_refresh": "int64"}

# A change to one of these makes a new version. The others, such as `place`, are rewritten in bulk and
# decide nothing, so they are overwritten.
MATERIAL = ["id", "time", "mag", "latitude", "longitude", "depth_km", "type"]

# Beyond the latest few refreshes, only the last of each UTC day is remembered.
LATEST_KEPT = 50
MOST_KEPT = 1000


@dataclass(frozen=True)
class Refresh:
    number: int
    watermark: StoredTime
    full: bool


@dataclass(frozen=True, eq=False)
class CatalogVersions:
    """Each row of `versions` stood in the catalog from its `first_refresh` through its `last_refresh`."""

    refreshes: tuple[Refresh, ...]
    versions: pd.DataFrame

    @cached_property
    def events(self) -> pd.DataFrame:
        """The catalog as it stands."""
        current = self.versions["last_refresh"] == self.refreshes[-1].number
        return self.versions.loc[current, list(EVENT_COLUMNS)].reset_index(drop=True)

    def changes(self) -> pd.DataFrame:
        """What the latest refresh changed, as row numbers of `versions`.

        `before` is -1 for an added event and `after` is -1 for a removed one. `merged_into` is the id of the
        event that absorbed a removed one, or empty.
        """
        versions, latest = self.versions, self.refreshes[-1].number
        ended = versions.loc[versions["last_refresh"] == latest - 1, "id"]
        begun = versions.loc[versions["first_refresh"] == latest, "id"]
        unpaired = dict(zip(begun.tolist(), begun.index, strict=True))
        kept_id = ended.isin(begun)
        rows = [(row, unpaired.pop(name), "") for row, name in ended[kept_id].items()]
        if not kept_id.all():
            heirs = preferred_ids(self.events)
            for row, name in ended[~kept_id].items():
                heir = heirs.get(name, "")
                rows.append((row, unpaired.pop(heir), "") if heir in unpaired else (row, -1, heir))
        rows += [(-1, row, "") for row in unpaired.values()]
        table = pd.DataFrame(rows, columns=["before", "after", "merged_into"])
        return table.astype({"before": "int64", "after": "int64", "merged_into": "str"})


def preferred_ids(events: pd.DataFrame) -> dict[str, str]:
    """From each id that the live events list to the id under which its event goes."""
    # A deleted duplicate can go on naming the event that it duplicated.
    events = events[events["status"] != "deleted"]
    pairs = zip(events["id"].tolist(), events["ids"].tolist(), strict=True)
    return {alias: name for name, aliases in pairs for alias in aliases.split(",") if alias}


def record(
    history: CatalogVersions | None, events: pd.DataFrame, *, watermark: pd.Timestamp, full: bool
) -> CatalogVersions:
    """The history with one more refresh, after which the catalog is `events`."""
    earlier = history.refreshes if history else ()
    number = earlier[-1].number + 1 if earlier else 1
    refreshes = _thinned([*earlier, Refresh(number, watermark, full)])
    versions = events.assign(first_refresh=number, last_refresh=number)
    if history:
        old = history.versions
        standing = old.loc[old["last_refresh"] == number - 1, [*MATERIAL, "first_refresh"]]
        same = events[MATERIAL].merge(standing.reset_index(names="row"), how="left", on=MATERIAL)
        versions["first_refresh"] = same["first_refresh"].fillna(number).to_numpy(dtype="int64")
        past = old.drop(same["row"].dropna().astype("int64").to_numpy())
        numbers = pd.Index([refresh.number for refresh in refreshes])
        first, last = past["first_refresh"].to_numpy(), past["last_refresh"].to_numpy()
        remembered = numbers.searchsorted(first) < numbers.searchsorted(last, side="right")
        versions = pd.concat([versions, past[remembered]])
    return CatalogVersions(
        refreshes, versions.sort_values(["time", "id", "first_refresh"], ignore_index=True)
    )


def _thinned(refreshes: Sequence[Refresh]) -> tuple[Refresh, ...]:
    last_of_day = {refresh.watermark.date(): refresh for refresh in refreshes[:-LATEST_KEPT]}
    older = sorted(last_of_day.values(), key=lambda refresh: refresh.number)
    return (*older, *refreshes[-LATEST_KEPT:])[-MOST_KEPT:]
