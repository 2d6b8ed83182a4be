"""Times, however they are spelled, as microseconds in UTC."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from quakerate.catalog.files.formats.epochs import Times, counted_times
from quakerate.catalog.files.formats.table import TEXT, Table
from quakerate.catalog.files.formats.values import NUMBER, flags, matches, numbers, tidy
from quakerate.core import Bools, Floats

DateOrder = Literal["dmy", "mdy"]

UTC = pa.timestamp("us", "UTC")
_NAT = np.datetime64("NaT", "us")
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:n]: number for number, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
_SPELLED = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
    r"(?P<first>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+"
    r"(?P<middle>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(?P<last>\d{1,4})"
    r"(?:(?:t|_|,? +(?:at +|- +)?)(?P<hour>\d{1,2}):(?P<minute>\d{1,2})(?::(?P<second>\d{1,2}(?:[.,]\d*)?))?"
    r" *(?P<half>[ap]m)?"
    r" *(?P<zone>(?:z|utc?|gmt|\(utc\))?(?: *(?P<sign>[+-])(?P<ahead>\d{1,2}):?(?P<ahead_minutes>\d\d)?)?)"
    r"| *(?:z|utc))?$"
)
_UTC_BY_DEFINITION = ("FDSN", "ISC", "QuakeML", "SCEDC", "pyCSEP")
_COMPACT_DATE = r"^(1[5-9]\d\d|20\d\d)(0[1-9]|1[0-2])([0-2]\d|3[01])"
_UTC_ZONE = r"^(z|(etc/)?(utc?|gmt))?([+-]?[0:.]+)?$"
_CLOCK_ALONE = r"^\d{1,2}:\d"
_NO_PART = r"^(-\d+(\.\d*)?|99(\.9*)?|[-?x*]+)$"
# How historical catalogs write a date without its month or day, and an hour without its minutes.
_NO_MONTH = r"^(\d{4})([-/]0?0[-/]\d\d?)?([t ].*:.*|z)?$"
_NO_DAY = r"^(\d{4}[-/]\d\d?)([-/]0?0)?([t ].*:.*|z)?$"
_NO_SECONDS = r"(\d:\d\d):[-?x_]*(z?)$"
_NO_MINUTES = r"^(\d{4}-\d\d-\d\d[t ]\d\d)(z?)$"
_ROWS_FOR_TOO_COARSE = 20
_UNREADABLE = (
    "is not a date and time. Write it like 2019-07-06T03:19:53Z, or delete the row if it is no event."
)


class TimeReader:
    """Reads one table's times. What its origin times prove about day and month also holds for `updated`."""

    def __init__(self, table: Table, date_order: DateOrder | None) -> None:
        self._table = table
        self._order = date_order

    def origin_times(self, field: str) -> Times:
        """`field` is the column that holds the time, or the main one of several."""
        columns = self._table.columns
        if field == "time" and ("date" in columns or {"year", "month", "day"} <= set(columns)):
            return self._with_dates()
        if field != "time" and "hour" in columns:
            dates, hour, minute, second = self._dates(), *map(self._part, ("hour", "minute", "second"))
            return self._parse(field, _join(dates, " ", hour, ":", minute, ":", second))
        return self._parse(field, self._dates()) if field == "year" else self.column(field)

    def column(self, field: str) -> Times:
        cells = self._table.cells(field)
        if not pa.types.is_timestamp(cells.type):
            cells = _plain_iso(cells.cast(TEXT))
        if not pa.types.is_timestamp(cells.type):
            return self._parse(field, tidy(cells))
        if cells.type.tz is None:
            self._assume_utc(field)
        return np.asarray(cells.cast(UTC, safe=False))

    def _with_dates(self) -> Times:
        if pa.types.is_timestamp(self._table.columns["time"].type):
            return self.column("time")
        cells = tidy(self._table.columns["time"])
        if (digits := matches(cells, r"^\d{1,6}([.,]\d*)?$")).any():
            cells = self._clocks(cells, digits)
        dates = self._dates()
        unknown = flags(cells.is_null()) & flags(dates.is_valid())
        if not (alone := matches(cells, _CLOCK_ALONE) | unknown).any():
            return self.column("time")
        self._table.excuse(unknown, "time", "leaves the time of day open. It is read as midnight.")
        return self._parse(
            "time", pc.if_else(alone, _join(dates.fill_null("?"), " ", cells.fill_null("0:00")), cells)
        )

    def _clocks(self, cells: pa.Array, digits: Bools) -> pa.Array:
        """Times of day written as hhmmss, perhaps as numbers that have lost their leading zeros."""
        padded = pc.replace_substring_regex(
            _join("00000", cells), r"^0*(\d\d)(\d\d)(\d\d([.,]\d*)?)$", r"\1:\2:\3"
        )
        # Four digits could as well be hours and minutes.
        proved = matches(cells, r"^\d{5}").any() and matches(
            padded, r"^[0-2]\d:[0-5]\d:([0-5]\d|60)([.,]\d{0,3})?$"
        )
        self._table.reject(digits & ~proved, "time", "is not a time of day. Write it like 03:19:53.")
        self._read_as("time", "hours, minutes and seconds, with two digits each")
        return pc.if_else(digits, padded, cells)

    def _dates(self) -> pa.Array:
        if "date" not in self._table.columns:
            return _join(self._years(), "-", self._part("month"), "-", self._part("day"))
        dates = tidy(self._table.columns["date"])
        if matches(dates, r"^\d{5}([.,]0*)?$").all():
            return pa.array(self.column("date").astype("datetime64[D]")).cast(TEXT)
        # A spreadsheet or a DataFrame keeps a date as its midnight.
        dates = pc.replace_substring_regex(dates, r"[T ]0?0:00(:00(\.0*)?)?Z?$", "")
        return pc.replace_substring_regex(dates, _COMPACT_DATE + "$", r"\1-\2-\3")

    def _years(self) -> pa.Array:
        """ZMAP may give decimal years, and round the last hours of one up to the next."""
        years = numbers(self._table, "year")
        self._table.reject(~(years < 10_000), "year", "is not a year. Fill it in or delete the row.")
        self._table.reject(years < 100, "year", "leaves the century open. Write years with four digits.")
        if np.sum(years % 1 > 0) > len(years) / 2:
            years -= (years % 1 == 0) & matches(self._part("month"), "^12$")
        return pc.utf8_lpad(pa.array(years.astype(np.int64)).cast(TEXT), 4, "0")

    def _part(self, field: str) -> pa.Array:
        """An unknown part is 0, as many historical catalogs write it themselves."""
        zero = pa.scalar("0", TEXT)
        if field not in self._table.columns:
            return pa.repeat(zero, len(self._table))
        cells = tidy(self._table.columns[field])
        if matches(cells, r"\d[eE][+-]\d").any():  # as MATLAB saves every number
            cells = tidy(pa.array(numbers(self._table, field).round(6)).cast(TEXT))
        cells = pc.replace_substring_regex(cells, r"[.,]0*$", "")
        unknown = flags(cells.is_null()) | matches(cells, _NO_PART)
        if field not in ("month", "day"):
            self._table.excuse(unknown, field, "leaves part of the time open. It is read as 0.")
        return pc.if_else(unknown, zero, cells)

    def _completed(self, field: str, cells: pa.Array, written: pa.Array) -> pa.Array:
        whole = pc.replace_substring_regex(cells, _NO_MONTH, r"\1-01-01\3")
        whole = pc.replace_substring_regex(whole, _NO_DAY, r"\1-01\3")
        undated = flags(pc.not_equal(whole, cells))
        if undated.sum() >= max(_ROWS_FOR_TOO_COARSE, len(cells) / 2):
            self._table.reject(
                undated, field, "has no day, and gaps need most events' dates. Add them.", written
            )
        problem = "lacks its day or month. It is read as the start of its month or year."
        self._table.excuse(undated, field, problem, written)
        whole = pc.replace_substring_regex(whole, _NO_SECONDS, r"\1\2")
        return pc.replace_substring_regex(whole, _NO_MINUTES, r"\1:00\2")

    def _parse(self, field: str, written: pa.Array) -> Times:
        present = flags(written.is_valid())
        cells = pc.utf8_lower(written)
        if not present.any():
            return np.full(len(cells), _NAT)
        compact = _COMPACT_DATE + r"(t?\d{4}(\d\d(\.\d+)?)?(z|[+-]\d{4})?)?$"
        if matches(cells, compact)[present].all():
            cells = pc.replace_substring_regex(cells, _COMPACT_DATE + "t?", r"\1-\2-\3 ")
            cells = pc.replace_substring_regex(cells, r" (\d\d)(\d\d)(\d\d)", r" \1:\2:\3")
            cells = pc.utf8_rtrim(pc.replace_substring_regex(cells, r" (\d\d)(\d\d)", r" \1:\2"), " ")
        elif _are_counts(counts := pc.replace_substring(cells, ",", "."), present):
            times, unit = counted_times(self._table, field, counts)
            self._read_as(field, unit)
            return times
        return self._spelled(field, self._completed(field, cells, written), written)

    def _spelled(self, field: str, cells: pa.Array, written: pa.Array) -> Times:
        def reject(faulty: Bools, problem: str) -> None:
            self._table.reject(faulty, field, problem, written)

        present = flags(cells.is_valid())
        found = pc.extract_regex(cells, _SPELLED)
        if (unreadable := present & flags(found.is_null())).any():
            reject(
                unreadable & matches(cells, _CLOCK_ALONE),
                "has no date. Add a 'date' column or, if a spreadsheet cut the times, use the original file.",
            )
            reject(
                unreadable & matches(cells, r":\d\d.* [a-z]{2,3}t$"),
                "names a time zone. Convert to UTC, or give the offset, such as -08:00.",
            )
            reject(unreadable, _UNREADABLE)
        parts = {
            part.name: cells.fill_null("") for part, cells in zip(found.type, found.flatten(), strict=True)
        }
        year, month, day = self._calendar(field, parts, reject)
        hour, minute, second, ahead, ahead_minutes = (
            np.nan_to_num(_values(parts[name]))
            for name in ("hour", "minute", "second", "ahead", "ahead_minutes")
        )
        twelve_hour = flags(pc.not_equal(parts["half"], ""))
        real = (hour <= np.where(twelve_hour, 12, 24)) & (minute < 99) & (second < 99)
        real &= (month >= 1) & (month <= 12) & (day >= 1) & (ahead <= 14) & (ahead_minutes < 60)
        months = np.where(real, (year - 1970) * 12 + month - 1, 0).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + np.where(real, day - 1, 0).astype("timedelta64[D]")
        reject(present & ~(real & (days < months + 1)), "is not a real date and time. Correct it.")
        # Old bulletins count on from the minute of the first arrival, and networks round 59.996 s to 60.00.
        carried = (hour == 24) | (minute >= 60) | (second >= 61)
        self._table.excuse(
            carried, field, "runs past the end of its minute, hour or day, and is carried over.", written
        )

        hour = np.where(twelve_hour, hour % 12 + 12 * flags(pc.equal(parts["half"], "pm")), hour)
        offset = (60 * ahead + ahead_minutes) * np.where(flags(pc.equal(parts["sign"], "-")), -1, 1)
        zoneless = present & flags(pc.equal(parts["zone"], ""))
        if offset.any():
            reject(zoneless, "has no UTC offset, although other rows have one. Add it.")
        if zoneless.any():
            self._assume_utc(field)
        into_day = np.round(((60 * hour + minute - offset) * 60 + second) * 1e6)
        return np.where(present, days + into_day.astype("timedelta64[us]"), _NAT)

    def _calendar(
        self, field: str, parts: dict[str, pa.Array], reject: Callable[[Bools, str], None]
    ) -> tuple[Floats, Floats, Floats]:
        """Year, month and day from the three parts of each date."""
        first, middle, last = (_values(parts[name]) for name in ("first", "middle", "last"))
        first_named, middle_named = (matches(parts[name], "^[a-z]") for name in ("first", "middle"))
        year_first = matches(parts["first"], r"^\d{3}")
        short_year = ~year_first & matches(parts["last"], r"^\d\d?$")
        month_first = first_named
        if (in_doubt := ~year_first & ~first_named & ~middle_named & np.isfinite(first)).any():
            if self._order is None and (in_doubt & (middle > 12)).any():
                self._order = "mdy"
            # With a short year, 19/07/06 could also start with the year.
            elif self._order is None and (in_doubt & (first > 12) & ~short_year).any():
                self._order = "dmy"
            elif self._order is None:
                problem = "could have the day or the month first. Say which, with --date-order dmy or mdy."
                reject(in_doubt & ((first != middle) | short_year), problem)
            leading = "month" if self._order == "mdy" else "day"
            reject(
                in_doubt & ((first if self._order == "mdy" else middle) > 12),
                f"cannot have the {leading} first, as the other dates or --date-order have it. "
                "Use one order throughout.",
            )
            self._read_as(field, f"dates with the {leading} first")
            month_first = first_named | (in_doubt & (self._order == "mdy"))
        year = np.where(year_first, first, last)
        if short_year.any():
            this_year = np.datetime64("now").item().year
            year = np.where(short_year, this_year - (this_year - year) % 100, year)
            self._read_as(field, "dates of the last hundred years, since they name no century")
        day = np.where(year_first, last, np.where(month_first, middle, first))
        return year, np.where(month_first, first, middle), np.where(first_named & middle_named, np.nan, day)

    def _assume_utc(self, field: str) -> None:
        declared = re.search("utc|gmt", self._table.headings[field], re.IGNORECASE)
        if declared or field == "updated" or self._table.format.startswith(_UTC_BY_DEFINITION):
            return
        zones = pc.utf8_lower(tidy(self._table.cells("zone")))
        problem = "is not UTC. Convert the times to UTC, or end each with its offset, such as -08:00."
        self._table.reject(flags(zones.is_valid()) & ~matches(zones, _UTC_ZONE), "zone", problem)
        self._read_as(field, "UTC, since they name no time zone")

    def _read_as(self, field: str, reading: str) -> None:
        if field != "updated":
            self._table.notes.append(f"Times in {{}} are read as {reading}.")


def _are_counts(cells: pa.Array, present: Bools) -> bool:
    """Bare years are dates with parts missing, if other rows have dates."""
    numeric = matches(cells, NUMBER)[present]
    return bool(numeric.all() or np.mean(numeric & ~matches(cells, r"^\d{4}$")[present]) > 0.5)


def _plain_iso(cells: pa.Array) -> pa.Array:
    """As timestamps if all cells are ISO 8601, either all with a zone or all without; else unchanged."""
    for kind in (UTC, pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            # A failing cast is slow, so one cell goes first.
            cells[:1].cast(kind)
            return cells.cast(kind)
    return cells


def _join(*pieces: pa.Array | str) -> pa.Array:
    texts = [pa.scalar(piece, TEXT) if isinstance(piece, str) else piece for piece in (*pieces, "")]
    return pc.binary_join_element_wise(*texts)


def _values(part: pa.Array) -> Floats:
    """Digits and month names as numbers, and NaN for anything else."""
    coded = part.dictionary_encode()
    values = [
        float(word.replace(",", ".")) if word[:1].isdigit() else _MONTH_NUMBERS.get(word, np.nan)
        for word in coded.dictionary.to_pylist()
    ]
    return np.array(values, dtype=np.float64)[np.asarray(coded.indices, dtype=np.int64)]
