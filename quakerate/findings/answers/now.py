"""What is happening now? Only a running sequence has an answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from quakerate.catalog.named_events import Event
from quakerate.findings import wording as say
from quakerate.findings.provenance import Terms
from quakerate.findings.sequences import Sequence
from quakerate.seismicity.sequences.running import DAMAGING

NOT_OFFICIAL = "This is not an official forecast."
_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)


@dataclass(frozen=True)
class Story:
    """One sequence, in the order that a reader wants it."""

    happened: str
    followed: str
    expected: str
    # The part of `expected` to set in bold.
    bold: str

    @property
    def text(self) -> str:
        return f"{self.happened} {self.followed} {self.expected} {NOT_OFFICIAL}".replace("\u00a0", " ")


def story(sequence: Sequence, study: Terms, *, timed: bool) -> Story:
    """Where events are not `timed`, they have only dates."""
    when, end = (
        (say.moment if timed else say.date)(time, study.timezone).replace(", ", " at ")
        for time in (sequence.mainshock.time, study.end)
    )
    sentences = _swarm if sequence.kind == "swarm" else _aftershocks
    happened, *followed = sentences(sequence, study, when)
    if sequence.largest_of_week and study.end - sequence.mainshock.time > _WEEK:
        latest = sequence.largest_of_week
        followed.append(f"The largest of the last 7 days was {_dated(latest, study)}.")
    happened, more = (each.replace(" km", "\u00a0km") for each in (happened, " ".join(followed)))
    return Story(happened, more, *_expected(sequence, end))


def _aftershocks(sequence: Sequence, study: Terms, when: str) -> Iterator[str]:
    main, count = sequence.mainshock, sequence.n_after
    where = f" {main.place}," if sequence.zone else f" ({main.place})" if main.place else ""
    what = _size(main).replace("M", "A magnitude ")
    yield f"{what} earthquake struck{where} on {when}{_outside(sequence, study)}."
    elapsed = (study.end - main.time.to_pydatetime()) / _DAY
    since = f"In the {say.duration(elapsed)} since".replace("the 1 ", "the ")
    size = f"of magnitude {say.plain(sequence.counted_from)} or more"
    if not count and elapsed < 1 / 1440:  # as where it is a file's last row
        yield "The data end with it."
    elif sequence.zone is None:
        more = say.plural(count, "more earthquake") if count else "no other earthquake"
        yield f"{since}, the catalog lists {more} {size}."
    elif sequence.largest_after is None:
        yield f"{since}, no other earthquake {size} has been recorded {_within(sequence)}."
    else:
        largest = f"{'an' if count == 1 else 'the largest an'} {_size(sequence.largest_after)}"
        many, have = say.plural(count, "earthquake"), "has" if count == 1 else "have"
        yield f"{since}, {many} {size} {have} followed {_within(sequence)}, {largest}."
    if sequence.largest_before and sequence.largest_before.mag >= main.mag - 1.5:
        yield f"The {_size(main)} came after {_dated(sequence.largest_before, study)}."


def _swarm(sequence: Sequence, study: Terms, when: str) -> Iterator[str]:
    main, count = sequence.mainshock, sequence.n_before + 1 + sequence.n_after
    is_live = study.end - sequence.events["time"].iloc[-1] <= _WEEK
    verb = "is running" if is_live else "took place"
    yield f"An earthquake swarm {verb} {main.place}{_outside(sequence, study)}."
    yield (
        f"Since {say.date(sequence.start, study.timezone)} there have been {say.plural(count, 'earthquake')} "
        f"of magnitude {say.plain(sequence.counted_from)} or more {_within(sequence)}, "
        f"{say.fixed(sequence.n_last_day) if sequence.n_last_day else 'none'} of them in the last 24 hours."
    )
    yield f"The largest was an {_size(main)}, on {when}."


def _expected(sequence: Sequence, end: str) -> tuple[str, str]:
    if (first := sequence.headline) is None:
        return "More may follow. For want of coordinates, the forecast is for the whole catalog only.", ""
    bold = f"{say.chance(first.chance)} chance of an earthquake of magnitude {first.magnitude:g} or more"
    # With the damaging sizes on either side. One close to the mainshock's would repeat the last clause.
    lowest = max(first.magnitude - 1, DAMAGING)
    highest = max(min(first.magnitude + 1, sequence.mainshock.mag - 0.5), first.magnitude)
    odds = [
        _a(
            bold
            if cell is first
            else f"{say.chance(cell.chance)} chance of magnitude {cell.magnitude:g} or more"
        )
        for cell in sequence.outlook["week"]
        if lowest <= cell.magnitude <= highest
    ]
    # In swarms that chance runs about twice too high, so it stays with its table and is not for quoting.
    if sequence.kind != "swarm":
        larger = _a(say.chance(sequence.larger["week"]))
        odds.append(f"and {larger} chance of one larger than the {_size(sequence.mainshock)}")
    elif len(odds) > 1:
        odds[-1] = f"and {odds[-1]}"
    return f"In the week from {end}, that area has {', '.join(odds)}.", bold


def _a(words: str) -> str:
    """A 5%; an 80%; an over 99%."""
    figure = words.partition("%")[0]
    return f"{'an' if figure[0] in '8ou' or figure in ('11', '18') else 'a'} {words}"


def _outside(sequence: Sequence, study: Terms) -> str:
    return "" if sequence.in_region else f", just outside {study.area}"


def _within(sequence: Sequence) -> str:
    return f"within {say.fixed(sequence.zone.radius_km)} km" if sequence.zone else ""


def _size(event: Event) -> str:
    return say.size(event.mag)


def _dated(event: Event, study: Terms) -> str:
    return f"an {_size(event)} on {say.date(event.time, study.timezone)}"
