"""Chart axes, and the numbers that are drawn along them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quakerate.core import Floats
from quakerate.findings.wording import plain, power_of_ten

Spec = dict[str, Any]

# Plain decimals at everyday sizes, exponents beyond them.
_TICK_LABEL = (
    "datum.value == 0 ? '0' : "
    "format(datum.value, abs(datum.value) >= 1e7 || abs(datum.value) < 1e-4 ? '.6~e' : ',.8~r')"
)
# Every label has its year or its day, however far the reader zooms in.
_DATE_LABEL = (
    "utcFormat(datum.value, utcseconds(datum.value) ? '%H:%M:%S' : "
    "utchours(datum.value) || utcminutes(datum.value) ? '%-d %b, %H:%M' : "
    "utcdate(datum.value) > 1 ? '%-d %b %Y' : utcmonth(datum.value) ? '%b %Y' : '%Y')"
)


@dataclass(frozen=True)
class Axis:
    """`title` ends with its unit in brackets. A linear axis spans its data; `zero` makes it reach 0.

    On a `time` axis, values are timestamps or `datetime64`. A `percent` axis takes shares from 0 to 1.
    """

    title: str
    log: bool = False
    time: bool = False
    percent: bool = False
    whole: bool = False  # ticks at whole numbers only
    zero: bool = False
    domain: tuple[Any, Any] | None = None
    padding: int = 0  # pixels left free at each end
    names: Mapping[int, str] | None = None  # labels in place of numbers, by position

    def encoding(self, channel: str, values: Floats) -> Spec:
        scale: Spec = {"type": "utc"} if self.time else {"type": "log"} if self.log else {"zero": self.zero}
        scale["nice"] = channel == "y" and not (self.domain or self.log)
        if self.domain:
            values = np.concatenate([numbers(end) for end in self.domain])
            scale["domain"] = values.tolist()
        elif self.log or self.padding:
            scale["padding"] = self.padding or 6

        axis: Spec = {"title": self.title or None}
        if self.names:
            labels = json.dumps({str(position): name for position, name in self.names.items()})
            axis |= {
                "values": list(self.names),
                "labelExpr": f"{labels}['' + datum.value]",
                "labelOverlap": False,
            }
        elif self.time:
            axis["labelExpr"] = _DATE_LABEL
        else:
            axis["labelExpr"] = "format(datum.value, '.4~%')" if self.percent else _TICK_LABEL
            if self.whole:
                axis["tickMinStep"] = 1
                # Vega still halves its step on a very short axis.
                if not self.log and 0 < np.nanmax(np.abs(values), initial=0) < 5:
                    axis["values"] = list(range(-4, 6))
            if self.log and (ticks := _log_ticks(values)):
                axis["values"] = ticks
                if not self.percent:
                    axis["labelExpr"] = f"{json.dumps(_log_labels(ticks))}[indexof({ticks}, datum.value)]"
        if "values" in axis:  # else Vega thins them to the usual number of ticks
            axis["tickCount"] = len(axis["values"])
        return {"field": channel, "type": self._kind, "scale": scale, "axis": axis}

    def cuts(self, values: Floats) -> bool:
        """Whether any of the values lies beyond an end of the axis."""
        if not self.domain:
            return False
        low, high = (numbers(end)[0] for end in self.domain)
        return bool(np.any((values < low) | (values > high)))

    def tooltip(self, channel: str) -> Spec:
        shown = {"field": channel, "type": self._kind, "title": self.title}
        if self.time:
            return shown | {"format": "%Y-%m-%d", "formatType": "utc"}
        return shown | {"format": ".3~%" if self.percent else ",.4~r"}

    def drawn(self, values: Floats) -> list[float | None]:
        """Rounded to what a screen can tell apart, with None for what cannot be drawn."""
        valid = np.isfinite(values) & ((values > 1e-200) if self.log else (np.abs(values) < 1e200))
        kept = np.where(valid & (np.abs(values) > 1e-200), values, 0.0)
        if self.time:
            rounded = np.round(kept).astype(np.int64).tolist()
        else:
            spread = np.ptp(kept[valid]) if valid.any() else 0.0
            digits = 5 + int(np.log10(np.abs(kept).max() / spread + 1)) if spread else 8
            rounded = [float(f"{value:.{digits}g}") for value in kept.tolist()]
        return [value if good else None for value, good in zip(rounded, valid.tolist(), strict=True)]

    @property
    def _kind(self) -> str:
        return "temporal" if self.time else "quantitative"


def numbers(values: ArrayLike) -> Floats:
    """One-dimensional floats; times become milliseconds since 1970."""
    if not isinstance(values, pd.Series | pd.Index):
        values = np.atleast_1d(values)
    if values.dtype.kind == "M" or (len(values) and isinstance(np.asarray(values)[0], pd.Timestamp)):
        return np.asarray(pd.DatetimeIndex(values).as_unit("ms").astype("int64"), dtype=np.float64)
    return np.asarray(values, dtype=np.float64)


def _log_ticks(values: Floats) -> list[float]:
    """Up to about seven round ticks; Vega's own crowd a log axis with grid lines."""
    positive = values[np.isfinite(values) & (values > 1e-200)]
    if not len(positive) or positive.max() < 5 * positive.min():
        return []
    low, high = np.log10([positive.min(), positive.max()])
    leading = (1, 2, 5) if high - low < 2.2 else (1,)
    stride = int(np.ceil((high - low) / 7))
    powers = [power for power in range(int(np.floor(low)), int(np.ceil(high)) + 1) if power % stride == 0]
    return [float(f"{first}e{power}") for power in powers for first in leading]


def _log_labels(ticks: list[float]) -> list[str]:
    return [
        plain(tick) if 1e-4 <= tick < 1e9 else power_of_ten(np.log10(tick), 1).removeprefix("1\u00a0×\u00a0")
        for tick in ticks
    ]
