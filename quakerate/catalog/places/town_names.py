"""A town from its name."""

from functools import cache

from quakerate.catalog.places.atlas import UnknownPlace, spellings_of
from quakerate.catalog.places.spelling import LISTED, all_folded, choices, readings, resembling
from quakerate.catalog.places.towns import Town, column, town_at

# A name means the largest town of that name only if the next is this many times smaller.
DOMINANCE = 10
# A misspelling is compared with this many of the largest towns, and with the others that start alike.
_WELL_KNOWN = 5000


@cache
def town_named(typed: str) -> Town:
    """Such as "san francisco", "Springfield, IL" or "Valencia, Spain"."""
    found = _matches(typed)
    if _is_clear(found):
        return found[0]
    if found:
        offer = choices([_option(town) for town in found[: 2 * LISTED]], len(found) - 2 * LISTED)
        raise UnknownPlace(f"{len(found)} towns have that name. Give one of these:{offer}")
    starts = {name[:2] for name, _ in readings(typed)}
    known = [name for row, name in enumerate(_names()) if row < _WELL_KNOWN or name[:2] in starts]
    wheres = {where for _, where in readings(typed) if where}
    rows = [row for name in resembling(typed, known)[:LISTED] for row in _rows(name)]
    likely = sorted(rows, key=lambda row: (not wheres & _qualifiers(row), row))[:LISTED]
    raise UnknownPlace(
        "no town of 500 people or more has that name. For a country, state or county, use --region; "
        "for any other point, --circle"
        + (
            f". Did you mean one of these?{choices([_option(town_at(row)) for row in likely])}"
            if likely
            else ""
        )
    )


def _matches(typed: str) -> list[Town]:
    """The largest first."""
    for name, where in readings(typed):
        own, other = (
            [row for row in rows if not where or where in _qualifiers(row)]
            for rows in (_rows(name), _other_names().get(name, []))
        )
        # Another name, as Roma is of Rome, counts only for a city larger than any whose own name it is.
        if rows := [row for row in other if not own or row < own[0]] + own:
            return [town_at(row) for row in rows]
    return []


def _is_clear(towns: list[Town]) -> bool:
    return len(towns) == 1 or (len(towns) > 1 and towns[0].population >= DOMINANCE * towns[1].population)


def _option(town: Town) -> str:
    """What to type for it. The gazetteer cannot tell apart two towns of one name and country."""
    same = _matches(town.label)
    if _is_clear(same) and same[0] == town:
        return f'--near "{town.label}"  # {town.population:,} people'
    return f"--circle {town.latitude:g},{town.longitude:g},KM  # {town.label}, {town.population:,} people"


def _qualifiers(row: int) -> frozenset[str]:
    country = column("country")[row].as_py()
    wider = spellings_of("United States") if country == "US" else {country.lower()}
    return spellings_of(column("area")[row].as_py()) | wider


@cache
def _rows(name: str) -> list[int]:
    return [row for row, each in enumerate(_names()) if each == name]


@cache
def _names() -> list[str]:
    return all_folded(column("name").to_pylist())


@cache
def _other_names() -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for row, names in enumerate(column("other_names")[:_WELL_KNOWN].to_pylist()):
        for name in filter(None, names.split("|")):
            index.setdefault(name, []).append(row)
    return index
