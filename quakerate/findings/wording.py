"""Numbers as words. Templates have each public function as a filter, and pass values as in results.json."""

import math
import re
from collections.abc import Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from quakerate.core import DAYS_PER_YEAR, Interval

Bounds = Interval | Mapping[str, float | None]

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def fixed(value: float, decimals: int = 0) -> str:
    """`1234.5 | fixed(1)` is 1,234.5."""
    return f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}".replace("-", "−")


def sig(value: float, digits: int = 3) -> str:
    """To significant digits: 0.255; 2,870; 1.2 × 10⁻⁷."""
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return ("−" if value < 0 else "") + power_of_ten(math.log10(abs(value)), digits)
    return fixed(value, digits - 1 - _exponent(float(f"{value:.{digits}g}")))


def plain(value: float) -> str:
    """A number that someone chose, without trailing zeros: 3.5; 0.65; 10,000."""
    if value and not 1e-4 <= abs(value) < 1e9:
        return re.sub(r"\.?0*(?=\u00a0×)", "", sig(value, 7))
    return f"{float(f'{value:.7g}'):,.10g}".replace("-", "−")


def power_of_ten(log10: float, digits: int = 2) -> str:
    """The number whose logarithm this is, however large or small: 4.0 × 10⁶²⁰."""
    if -3.9 <= log10 < 8.9:
        return sig(10**log10, digits)
    mantissa, carry = f"{10 ** (log10 % 1):.{digits - 1}e}".split("e")
    return f"{mantissa}\u00a0×\u00a010{str(math.floor(log10) + int(carry)).translate(_SUPERSCRIPT)}"


def pvalue(log10: float) -> str:
    """From its logarithm: p = 0.031; p = 2 × 10⁻⁶²⁴."""
    return f"p\u00a0=\u00a0{power_of_ten(log10, 2 if log10 >= -3.9 else 1)}"


def plural(count: float, noun: str, nouns: str | None = None) -> str:
    """1 event; 2,341 events."""
    return f"{fixed(count)} {noun if count == 1 else nouns or noun + 's'}"


def percent(share: float, decimals: int | None = None) -> str:
    """An observed share, or a coverage: 63%; 0.4%; 99.7%; with `decimals`, 95.19%."""
    if decimals is None:
        nearest_end = min(abs(share), abs(1 - share))
        decimals = (
            0
            if nearest_end >= 0.01 or nearest_end == 0
            else min(-_exponent(float(f"{100 * nearest_end:.1g}")), 4)
        )
    return f"{fixed(100 * share, decimals)}%"


def chance(probability: float) -> str:
    """A forecast's probability, which is never put as certain: 63%; over 99%; under 0.1%."""
    return "over 99%" if probability > 0.99 else "under 0.1%" if probability < 0.001 else percent(probability)


def small_chance(probability: float) -> str:
    """As `chance`, for a place, where far smaller ones matter: 0.03%; under 0.001%."""
    return (
        "over 99%" if probability > 0.99 else "under 0.001%" if probability < 1e-5 else percent(probability)
    )


def times_usual(ratio: float) -> str:
    if ratio < 2:
        return "about the usual" if ratio >= 0.5 else "under half the usual"
    return f"{sig(ratio, 1 if ratio < 9.5 or ratio >= 100 else 2)} times the usual"


def level(share: float) -> str:
    """A confidence or significance level, in full: 95%; 2.5%."""
    return f"{100 * share:.12f}".rstrip("0").rstrip(".") + "%"


def estimate(value: float, interval: Bounds | None = None, scale: float = 1) -> str:
    """`value` times `scale`, to the digits that its interval supports, and at least two."""
    low, high = _ends(interval) if interval else (None, None)
    if low is None or high is None:
        return sig(value * scale, 3 if interval is None else 2)
    width = (high - low) * scale
    if value == 0 or width <= 0:
        return sig(value * scale)
    return sig(value * scale, min(max(2, _exponent(value * scale) - _exponent(width / 3) + 1), 9))


def span(interval: Bounds, scale: float = 1) -> str:
    """89 to 97; 89 or more; up to 97."""
    low, high = (None if end is None else estimate(end, interval, scale) for end in _ends(interval))
    if low and high:
        return f"{low} to {high}"
    return f"{low} or more" if low else f"up to {high}" if high else "any value"


def rate(per_day: float, interval: Bounds | None = None) -> str:
    """0.255 a day (93 a year)."""
    return f"{estimate(per_day, interval)} a day ({estimate(per_day, interval, DAYS_PER_YEAR)} a year)"


def rate_span(interval: Bounds) -> str:
    """0.245 to 0.266 a day (89 to 97 a year)."""
    return f"{span(interval)} a day ({span(interval, DAYS_PER_YEAR)} a year)"


def duration(days: float, digits: int = 2) -> str:
    """In the unit that suits it: 40 seconds; 3.9 days; 25 years."""
    units = (
        ("year", DAYS_PER_YEAR),
        ("day", 1),
        ("hour", 1 / 24),
        ("minute", 1 / 1440),
        ("second", 1 / 86_400),
    )
    unit, length = next((each for each in units if days >= 0.995 * each[1]), units[-1])
    amount = sig(days / length, max(digits, 3) if unit == "day" and days >= 100 else digits)
    amount = re.sub(r"\.0+$", "", amount)
    return f"{amount} {unit}{'' if amount == '1' else 's'}"


def every(per_day: float) -> str:
    """every 3.1 years; every hour."""
    return f"every {duration(1 / per_day)}".replace("every 1 ", "every ")


def average(count: float) -> str:
    return fixed(count, 0 if count >= 10 else 1)


def count_range(interval: Bounds) -> str:
    """To the two digits that a forecast supports."""
    low, high = _ends(interval)
    if low is None or high is None:
        return "no limit" if low is None else f"{fixed(low)} or more"
    if low == high:
        return fixed(low)
    return " to ".join(fixed(end) if end < 100 else estimate(end, interval) for end in (low, high))


def date(time: datetime | str, zone: str) -> str:
    """6 July 2019. `zone` is `sample.timezone`; a template's filter supplies it."""
    when = _local(time, zone)
    return f"{when.day}\u00a0{when:%B} {when.year}"


def clock(time: datetime | str, zone: str) -> str:
    """03:19 UTC; 20:19 PDT; 06:19 UTC+03."""
    when = _local(time, zone)
    return f"{when:%H:%M}\u00a0" + re.sub(r"^(?=[+-])", "UTC", f"{when:%Z}").replace("-", "−")


def moment(time: datetime | str, zone: str) -> str:
    """5 July 2019, 20:19 PDT."""
    return f"{date(time, zone)}, {clock(time, zone)}"


def edge(time: datetime | str, zone: str) -> str:
    """A window's first or last day. One that was given as a date stays that date: 1 January 2000 (UTC)."""
    when = _local(time, "UTC")
    given = f"{when:%H:%M:%S}" in ("00:00:00", "23:59:59") and date(when, zone) != date(when, "UTC")
    return f"{date(when, 'UTC')} (UTC)" if given else date(when, zone)


def zone_name(zone: str) -> str:
    """UTC; Los Angeles time."""
    city = zone.rpartition("/")[2].replace("_", " ")
    return zone if zone.startswith("Etc/") or city.isupper() else f"{city} time"


def ordinal(number: int) -> str:
    """2nd; 11th; 23rd."""
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def standing(rank: Mapping[str, int]) -> str:
    """Counted from the nearer end: the most; tied for the 3rd most; the 2nd fewest."""
    from_top, tied = rank["place"], rank["n_tied"]
    from_foot = rank["n_periods"] - from_top - tied + 1
    if from_top == from_foot == 1:
        return "the same as every year"
    place, end = (from_top, "most") if from_top <= from_foot else (from_foot, "fewest")
    return f"{'tied for ' if tied else ''}the {'' if place == 1 else ordinal(place) + ' '}{end}"


def magnitude(value: float) -> str:
    """M7.1; M3.54; M5.0."""
    return "M" + fixed(value, 2).removesuffix("0")


def size(value: float) -> str:
    """A magnitude as the news gives it, to a tenth: M6.0 for 6.02; M5.3 for 5.25."""
    return "M" + fixed(value + 1e-9, 1)


def or_more(value: float) -> str:
    return f"{magnitude(value)} or more"


def _local(time: datetime | str, zone: str) -> datetime:
    return datetime.fromisoformat(str(time)).astimezone(ZoneInfo(zone))


def _ends(interval: Bounds) -> tuple[float | None, float | None]:
    ends = vars(interval) if isinstance(interval, Interval) else interval
    low, high = (None if ends[key] == math.inf else ends[key] for key in ("low", "high"))
    return low, high


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value)))
