"""The sequences and swarms that are running at the data's end, in the region or near it."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
import pandas as pd

from quakerate.catalog.named_events import Event, listed
from quakerate.catalog.places.towns import whereabouts
from quakerate.inference.periods import DAYS_PER_WEEK
from quakerate.sample.chosen_event import named_rows
from quakerate.sample.model import Sample
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.seismicity.forecast.space_time.futures import Futures
from quakerate.seismicity.magnitudes.b_value import TOLERANCE
from quakerate.seismicity.sequences.grouping import Kind, kind_of
from quakerate.seismicity.sequences.outlook import Cell, Zone, table_magnitudes, zone_table
from quakerate.seismicity.sequences.running import (
    DAMAGING,
    LEAST_WEIGHT,
    Running,
    lone_trigger,
    running_sequences,
)


@dataclass(frozen=True)
class Sequence:
    kind: Kind
    # The largest so far, placed by a town.
    mainshock: Event
    in_region: bool
    # None without coordinates: the counts are then those of the whole catalog, and there is no outlook.
    zone: Zone | None
    # The zone's events of `counted_from` or more: the first one's time, and how many came before and after
    # the mainshock.
    counted_from: float
    start: datetime
    n_before: int
    n_after: int
    n_last_day: int
    # Beside the mainshock.
    largest_before: Event | None
    largest_after: Event | None
    largest_of_week: Event | None
    # By horizon, from the data's end.
    outlook: dict[str, tuple[Cell, ...]]
    larger: dict[str, float]
    # The cell of the week that the first screen quotes.
    headline: Cell | None
    events: pd.DataFrame = field(repr=False)


def find_sequences(
    sample: Sample, forecaster: Forecaster | None, futures: Futures | None
) -> tuple[Sequence, ...]:
    """The most important first."""
    if forecaster is None or futures is None:
        return _without_positions(sample)
    found = running_sequences(forecaster, sample.window_days, chosen=_chosen(sample, forecaster))
    sequences = (_in_zone(sample, each, forecaster, futures) for each in found)
    return tuple(each for each in sequences if sample.study.event or _is_borne_out(each))


def _is_borne_out(sequence: Sequence) -> bool:
    """Small events lead only for what may follow, so their own table must show that it may."""
    first = sequence.headline
    return sequence.mainshock.mag >= DAMAGING or first is None or first.chance >= LEAST_WEIGHT / 10


def _chosen(sample: Sample, forecaster: Forecaster) -> int | None:
    """The event that the study names, as an index into the model's history."""
    if sample.study.event is None:
        return None
    event, history = named_rows(sample.surroundings, sample.study).iloc[0], forecaster.model.history
    return int(np.argmax((history.days == event["days"]) & (history.latitude == event["latitude"])))


def _in_zone(sample: Sample, running: Running, forecaster: Forecaster, futures: Futures) -> Sequence:
    history, group = forecaster.model.history, running.group
    magnitudes = table_magnitudes(history.floor)
    counted_from = min(float(magnitudes[0]), sample.min_magnitude)
    members = group.members[history.magnitudes[group.members] >= counted_from - TOLERANCE]
    events = _described(sample, sample.nearby.iloc[history.rows[members]])
    position = int(np.searchsorted(members, group.mainshock))
    main = events.iloc[position]
    zone = Zone(float(main["latitude"]), float(main["longitude"]), group.radius_km)
    table = zone_table(futures, zone, magnitudes, mainshock=main["mag"], level=sample.level)
    return _sequence(sample, events, position, counted_from, zone, table.outlook, table.larger)


def _without_positions(sample: Sample) -> tuple[Sequence, ...]:
    days, magnitudes = sample.triggers
    origin, floor = min(days[0], 0), sample.min_magnitude
    top = lone_trigger(days, magnitudes, floor=floor, origin=origin, day=sample.window_days)
    if top is None:
        return ()
    events = sample.surroundings[sample.surroundings["in_region"]].iloc[top:].reset_index(drop=True)
    return (_sequence(sample, events, 0, floor, None, {}, {}),)


def _sequence(
    sample: Sample,
    events: pd.DataFrame,
    position: int,
    counted_from: float,
    zone: Zone | None,
    outlook: dict[str, tuple[Cell, ...]],
    larger: dict[str, float],
) -> Sequence:
    """The mainshock is at `position` among `events`."""
    before, main, after = events.iloc[:position], events.iloc[[position]], events.iloc[position + 1 :]
    age = sample.window_days - after["days"]
    return Sequence(
        kind=kind_of(events["mag"].to_numpy()) if zone else "aftershocks",
        mainshock=_by_town(main),
        in_region=bool(main["in_region"].iloc[0]),
        zone=zone,
        counted_from=counted_from,
        start=events["time"].iloc[0],
        n_before=len(before),
        n_after=len(after),
        n_last_day=int((sample.window_days - events["days"] <= 1).sum()),
        largest_before=_largest(before),
        largest_after=_largest(after),
        largest_of_week=_largest(after[age <= DAYS_PER_WEEK]),
        outlook=outlook,
        larger=larger,
        headline=_headline(outlook["week"]) if outlook else None,
        events=events,
    )


def _headline(week: tuple[Cell, ...]) -> Cell:
    """The smallest damaging size that is not all but certain."""
    damaging = [cell for cell in week if cell.magnitude >= DAMAGING]
    return next((cell for cell in damaging if cell.chance <= 0.99), damaging[-1])


def _described(sample: Sample, rows: pd.DataFrame) -> pd.DataFrame:
    """Only events at or above the threshold have kept their ids and places."""
    keys, known = ["days", "mag", "longitude", "latitude"], sample.surroundings
    known = known.loc[known["days"] >= rows["days"].iloc[0], [*keys, "time", "id", "place"]]
    events = rows.merge(known.drop_duplicates(keys), how="left", on=keys)
    times = sample.window.start + pd.to_timedelta(events["days"], unit="D").dt.round("ms")
    return events.assign(time=events["time"].fillna(times)).fillna({"id": "", "place": ""})


def _largest(events: pd.DataFrame) -> Event | None:
    return listed(events.nlargest(1, "mag"))[0] if len(events) else None


def _by_town(row: pd.DataFrame) -> Event:
    """A catalog's own words may be a sequence's title or a sea's name."""
    east, north = row["longitude"].iloc[0], row["latitude"].iloc[0]
    located = np.isfinite(east + north)
    return listed(row.assign(place=whereabouts(longitude=east, latitude=north).text) if located else row)[0]
