"""What is happening now? Only a running sequence has an answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from quakerate.catalog.named_events import Event
from quakerate.findings import wording as say
from quakerate.findings.provenance import Terms
from quakerate.findings.sequences import Sequence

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
    def outlook(self) -> str:
        return f"{self.followed} {self.expected} {NOT_OFFICIAL}".replace("\u00a0", " ")

    @property
    def text(self) -> str:
        return f"{self.happened} {self.outlook}".replace("\u00a0", " ")


def story(sequence: Sequence, study: Terms, *, timed: bool) -> Story:
    """Where events are not `timed`, they have only dates."""
    when = (say.moment if timed else say.date)(sequence.mainshock.time, study.timezone)
    sentences = _swarm if sequence.kind == "swarm" else _aftershocks
    happened, *followed = sentences(sequence, study, when.replace(", ", " at "))
    if sequence.largest_of_week and study.end - sequence.mainshock.time > _WEEK:
        latest = sequence.largest_of_week
        followed.append(f"The largest of the last 7 days was {_dated(latest, study)}.")
    return Story(happened, " ".join(followed), *_expected(sequence, study))


def _aftershocks(sequence: Sequence, study: Terms, when: str) -> Iterator[str]:
    main, count = sequence.mainshock, sequence.n_after
    where = f" {main.place}," if sequence.zone else f" ({main.place})" if main.place else ""
    yield f"A magnitude {main.mag:.1f} earthquake struck{where} on {when}{_outside(sequence, study)}."
    since = f"In the {say.duration((study.end - main.time.to_pydatetime()) / _DAY)} since"
    size = f"of magnitude {say.plain(sequence.counted_from)} or more"
    if sequence.zone is None:
        yield f"{since}, the catalog lists {say.plural(count, 'more earthquake')} {size}."
    elif sequence.largest_after is None:
        yield f"{since}, none {size} has been recorded {_within(sequence)}."
    else:
        largest = f"{'an' if count == 1 else 'the largest an'} {_size(sequence.largest_after)}"
        have = "has" if count == 1 else "have"
        yield f"{since}, {say.fixed(count)} {size} {have} followed {_within(sequence)}, {largest}."
    if sequence.largest_before and sequence.largest_before.mag >= main.mag - 1.5:
        yield f"It came after {_dated(sequence.largest_before, study)}."


def _swarm(sequence: Sequence, study: Terms, when: str) -> Iterator[str]:
    main, count = sequence.mainshock, sequence.n_before + 1 + sequence.n_after
    is_live = study.end - sequence.events["time"].iloc[-1] <= _WEEK
    verb = "is running" if is_live else "took place"
    yield f"An earthquake swarm {verb} {main.place}{_outside(sequence, study)}."
    yield (
        f"Since {say.date(sequence.start, study.timezone)} there have been {say.fixed(count)} of magnitude "
        f"{say.plain(sequence.counted_from)} or more {_within(sequence)}, "
        f"{say.fixed(sequence.n_last_day) if sequence.n_last_day else 'none'} of them in the last 24 hours."
    )
    yield f"The largest was an {_size(main)}, on {when}."


def _expected(sequence: Sequence, study: Terms) -> tuple[str, str]:
    if (first := sequence.headline) is None:
        return "More may follow, but aftershock odds need a catalog with coordinates.", ""
    size = round(sequence.mainshock.mag, 1)
    bold = f"{say.chance(first.chance)} chance of magnitude {say.plain(first.magnitude)} or more"
    higher = [
        f"{say.chance(cell.chance)} of {say.plain(cell.magnitude)} or more"
        for cell in sequence.outlook["week"]
        if cell.magnitude == first.magnitude + 1 <= size - 0.5
    ]
    odds = ", ".join([bold, *higher])
    larger = f"{say.chance(sequence.larger['week'])} of one larger than the {_size(sequence.mainshock)}"
    week = f"In the week from {say.date(study.end, study.timezone)}"
    return f"{week}, that area has {_article(bold)}{odds}, and {larger}.", bold


def _article(words: str) -> str:
    """A 5% chance; an 80% chance; over 99% chance."""
    figure = words.partition("%")[0]
    return "an " if figure[0] in "8ou" or figure in ("11", "18") else "a "


def _outside(sequence: Sequence, study: Terms) -> str:
    return "" if sequence.in_region else f", just outside {study.area}"


def _within(sequence: Sequence) -> str:
    return f"within {say.fixed(sequence.zone.radius_km)} km" if sequence.zone else ""


def _size(event: Event) -> str:
    return f"M{event.mag:.1f}"


def _dated(event: Event, study: Terms) -> str:
    return f"an {_size(event)} on {say.date(event.time, study.timezone)}"
