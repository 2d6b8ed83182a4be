"""Single events on a map or a timeline, to point at, zoom into and follow to USGS."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quakerate.catalog.named_events import EVENT_PAGE, has_usgs_page
from quakerate.catalog.places.geometry import Box
from quakerate.core import Floats
from quakerate.findings.wording import date, magnitude, zone_name
from quakerate.report.charts.axes import Axis, numbers
from quakerate.report.charts.basemap import Pin
from quakerate.report.charts.layers import Chart, Colour, Layer, LegendEntry, chart, points
from quakerate.report.charts.local_time import wall_clock
from quakerate.report.charts.zoom import zoomable
from quakerate.sample.model import Sample

# More points than this make a page slow and a chart no clearer.
MAX_DRAWN = 3000
# In square pixels.
_LARGEST_DOT = 520


def thinned(events: pd.DataFrame, limit: int = MAX_DRAWN) -> pd.DataFrame:
    """The largest events and a spread of the rest, the smallest first so that large ones lie on top."""
    # Equal magnitudes are shuffled. Left in order of time, those kept would seem to come like clockwork.
    order = np.lexsort((np.random.default_rng(0).random(len(events)), events["mag"].to_numpy()))
    if len(order) > limit:
        # Ever more are skipped on the way down. A sudden cut would show as a gap in the magnitudes.
        skipped = ((len(order) - limit) * np.linspace(0, 1, limit) ** 5).astype(int)
        order = order[::-1][np.arange(limit) + skipped][::-1]
    return events.iloc[order]


def thinning_remark(events: pd.DataFrame, limit: int = MAX_DRAWN) -> str:
    return (len(events) > limit) * (
        f"To keep the page light, {limit:,} events are drawn: the largest, and an ever smaller share of the "
        "rest. All are analysed."
    )


def timeline(sample: Sample) -> Chart:
    drawn, sizes = thinned(sample.events), DotSizes.of(sample.events, sample)
    layer = points(drawn["time"], drawn["mag"], colour=Colour.DATA, opacity=0.65)
    lowest, highest = sample.magnitudes.min(), sample.magnitudes.max()
    beside = (sample.window.end - sample.window.start) / 80  # room for a whole dot at either end
    x = Axis("Date (UTC)", time=True, domain=(sample.window.start - beside, sample.window.end + beside))
    y = Axis("Magnitude", domain=(lowest - 0.15, highest + 0.4))
    remark = thinning_remark(sample.events)
    return zoomable(
        chart(_events(layer, drawn, sizes, sample.timezone), x=x, y=y, height=280, remark=remark), "x"
    )


@dataclass(frozen=True)
class DotSizes:
    """Each step in magnitude multiplies a dot's area alike."""

    lowest: float
    highest: float
    smallest_area: float

    @classmethod
    def of(cls, events: pd.DataFrame, sample: Sample) -> Self:
        """A few events get larger dots than a crowd."""
        highest = events["mag"].to_numpy().max(initial=sample.min_magnitude)
        return cls(sample.min_magnitude, highest, float(np.clip(480 / np.sqrt(len(events) + 1), 6, 45)))

    def areas(self, magnitudes: ArrayLike) -> Floats:
        share = (numbers(magnitudes) - self.lowest) / max(self.highest - self.lowest, 2.5)
        return np.asarray(self.smallest_area * (_LARGEST_DOT / self.smallest_area) ** np.minimum(share, 1.2))

    def key(self) -> tuple[LegendEntry, ...]:
        lowest = np.ceil(self.lowest)
        whole = np.arange(lowest, max(self.highest, lowest + 1) + 0.01)
        whole = whole[:: 1 + (len(whole) - 1) // 5]
        return tuple(
            LegendEntry(magnitude(size).removesuffix(".0"), Colour.DATA, "ring", round(area**0.5, 1))
            for size, area in zip(whole.tolist(), self.areas(whole).tolist(), strict=True)
        )


@dataclass(frozen=True)
class Epicentres:
    """Draws tables of events on one map, to one scale."""

    view: Box
    sizes: DotSizes
    zone: str

    def dots(
        self,
        events: pd.DataFrame,
        *,
        colour: Colour,
        label: str = "",
        opacity: float = 0.5,
        limit: int = MAX_DRAWN,
    ) -> Layer:
        drawn = thinned(self._in_view(events), limit)
        east = self.view.unwrap(drawn["longitude"])
        layer = points(east, drawn["latitude"], colour=colour, label=label, opacity=opacity)
        return _events(layer, drawn, self.sizes, self.zone)

    def largest(self, events: pd.DataFrame, *, count: int, year: bool = True) -> tuple[Layer, list[Pin]]:
        """Rings around the largest events, and their labels, which have the year or else the day."""
        top = self._in_view(events).nlargest(count, "mag")
        rings = self.dots(top, colour=Colour.GUIDE, label="The largest", opacity=1)
        mark = rings.mark | {"filled": False, "strokeWidth": 1.8}
        days = [date(time, self.zone).rpartition(" ")[2 if year else 0] for time in top["time"]]
        texts = [f"{magnitude(round(size, 1))}, {day}" for size, day in zip(top["mag"], days, strict=True)]
        pins = map(Pin, top["longitude"], top["latitude"], texts, np.sqrt(self.sizes.areas(top["mag"])) / 2)
        return replace(rings, mark=mark, key=replace(rings.key, swatch="ring")), list(pins)

    def keyed(self, drawing: Chart) -> Chart:
        """With the sizes of dots in its legend."""
        return replace(drawing, legend=drawing.legend + self.sizes.key())

    def _in_view(self, events: pd.DataFrame) -> pd.DataFrame:
        return events[self.view.contains(events["longitude"], events["latitude"])]


def _events(layer: Layer, events: pd.DataFrame, sizes: DotSizes, zone: str) -> Layer:
    columns = {
        "when": (wall_clock(numbers(events["time"]), zone) // 1000).astype(int).tolist(),
        "mag": events["mag"].round(2).tolist(),
        "area": sizes.areas(events["mag"]).round().astype(int).tolist(),
        "place": events["place"].str.slice(0, 120).tolist(),
        "page": events["id"].where(has_usgs_page(events), "").tolist(),
    }
    encoding = {
        "size": {"field": "area", "type": "quantitative", "scale": None},
        "href": {"field": "url"},
        "tooltip": [
            {"field": "mag", "title": "Magnitude"},
            {"field": "date", "title": f"Time ({zone_name(zone)})"},
            {"field": "place", "title": "Place"},
        ],
    }
    transform = (
        {"calculate": "utcFormat(datum.when * 1000, '%Y-%m-%d %H:%M')", "as": "date"},
        {"calculate": f"datum.page ? '{EVENT_PAGE}' + datum.page : ''", "as": "url"},
    )
    return replace(layer, columns=columns, encoding=encoding, transform=transform)
