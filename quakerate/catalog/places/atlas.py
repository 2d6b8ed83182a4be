"""Countries, and the states and counties of the United States, by name. scripts/make_atlas.py draws them."""

from collections import defaultdict
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from typing import Any

import pyarrow.parquet as pq

from quakerate.catalog.places.spelling import LISTED, all_folded, choices, folded, readings, resembling

SEA_KM = 300
STEPS_PER_DEGREE = 1000

_KINDS = {"country": "country", "state": "US state"}


class UnknownPlace(ValueError):
    """A name that fits no place, or several. The message offers the likely ones."""


@dataclass(frozen=True)
class Territory:
    row: int
    name: str
    # To follow "in": "the Philippines", "Orange County, California".
    phrase: str
    kind: str
    within: str
    code: str
    other_names: list[str]
    has_sea: bool
    # Its distant parts, each of which is a territory too.
    includes: list[str]
    excludes: list[str]

    @property
    def label(self) -> str:
        """A name that finds it and no other."""
        if self.kind == "county":
            return self.phrase
        is_shared = len(_by_name()[folded(self.name)]) > 1
        return f"{self.name} ({_KINDS[self.kind]})" if is_shared else self.name

    @property
    def extent(self) -> str:
        """What counts as in it, for readers."""
        if not self.has_sea:
            words = f"land inside the {'borders' if self.kind == 'country' else self.kind + ' line'}"
            words += "" if self.kind == "country" else ", and nothing offshore"
        else:
            words = f"land, and at sea up to {SEA_KM} km out unless another territory’s coast is nearer"
        text = f"Epicentres count on {words}."
        for verb, parts in (("includes", self.includes), ("leaves out", self.excludes)):
            if parts:
                *first, last = parts
                text += f" This {verb} {', '.join(first)}{' and ' if first else ''}{last}."
        return text

    def rings(self) -> tuple[list[list[list[int]]], list[list[list[int]]]]:
        """Longitudes and latitudes in steps: by polygon, then by ring, the outer one first."""
        table = _read("longitude", "latitude")
        return table["longitude"][self.row].as_py(), table["latitude"][self.row].as_py()


def territory_named(typed: str) -> Territory:
    """Such as "japan", "Georgia (country)" or "Orange County, CA"."""
    for name, where in readings(typed):
        found = [each for each in _by_name().get(name, []) if not where or where in _qualifiers(each)]
        if len(found) == 1:
            return found[0]
        if found:
            offer = _offer(sorted(found, key=lambda each: each.label), 40)
            raise UnknownPlace(f"{len(found)} places have that name. Give one of these:{offer}")
    wheres = {where for _, where in readings(typed)}
    likely = [each for name in resembling(typed, _by_name()) for each in _by_name()[name]]
    likely.sort(key=lambda each: not wheres & _qualifiers(each))
    raise UnknownPlace(
        "no country, US state, US county or readable GeoJSON file has that name. "
        "For a town, use --near; for the world, --region all"
        + (f". Did you mean one of these?{_offer(likely, LISTED)}" if likely else "")
    )


@cache
def spellings_of(area: str) -> frozenset[str]:
    """The folded ways to write a state or a country after the name of a place in it."""
    same = [each for each in _by_name().get(folded(area), []) if each.kind != "county"]
    return frozenset(all_folded([area, *(name for each in same for name in (each.code, *each.other_names))]))


def _qualifiers(territory: Territory) -> set[str]:
    of_kind = {territory.kind, folded(_KINDS.get(territory.kind, territory.kind))}
    return (of_kind | spellings_of(territory.within)) - {""}


def _offer(found: list[Territory], most: int) -> str:
    labels = list(dict.fromkeys(each.label for each in found))
    return choices([f'--region "{label}"' for label in labels[:most]], len(labels) - most)


@cache
def _by_name() -> dict[str, list[Territory]]:
    rows = _read(*(field.name for field in fields(Territory)[1:])).to_pylist()
    territories = [Territory(row, **columns) for row, columns in enumerate(rows)]
    names = [
        (name, each)
        for each in territories
        for name in dict.fromkeys([each.name, *each.other_names, each.phrase.partition(",")[0]])
    ]
    index = defaultdict(list)
    for key, (_, each) in zip(all_folded([name for name, _ in names]), names, strict=True):
        index[key].append(each)
    return dict(index)


@cache
def _read(*columns: str) -> Any:
    with (files("quakerate.data") / "atlas.parquet").open("rb") as file:
        return pq.ParquetFile(file).read(list(columns), use_threads=False)
