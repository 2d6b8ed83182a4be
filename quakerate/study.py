"""A study: what is analysed, from where, and where the report goes.

Checking options must be quick, so pandas and shapely are imported only by the methods that need them.
"""

import os
import re
from collections.abc import Sized
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from quakerate.catalog.places.spelling import folded
from quakerate.errors import InputError

if TYPE_CHECKING:
    from quakerate.catalog.places.regions import Region
    from quakerate.catalog.scope import Scope

USGS_URL = "https://earthquake.usgs.gov/fdsnws/event/1"
ALERT_MAGNITUDE = 5.0
DEFAULT_START = datetime(2000, 1, 1, tzinfo=UTC)
NAMED_REGIONS = ("california", "california-relm", "all")
AREA_OPTIONS = ("region", "bbox", "circle", "near")
DEFAULT_RADIUS_KM = 100.0
# What a study's next report is compared with. Each study that has used the folder has one.
STUDY_STORE = ".quakerate-study-*.parquet"

_MOVING_DAY = re.compile(r"today|-(\d{1,5})d", re.ASCII)
# Without what would steer a terminal, reverse the rest of a sentence, or be refused by UTF-8 or XML.
_TITLE = r"[^\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]{1,100}"
# A forecast for pyCSEP, by its start and its format.
CSEP_FILES = "quakerate_*.*"

_PARTS = {"bbox": "W,S,E,N", "circle": "LAT,LON,KM", "prior": "SHAPE,RATE"}


def at_home(path: str | Path) -> Path:
    """Unlike `Path.expanduser`, this leaves a name such as ~old.csv alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_region_file(region: str) -> bool:
    """A file comes before any place of its name, except `NAMED_REGIONS`."""
    # Path.is_file raises where it may not look.
    return region.lower() not in NAMED_REGIONS and os.path.isfile(at_home(region))  # noqa: PTH113


class Study(BaseModel):
    """Each field is the command-line option of the same name; docs/usage.md describes them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    region: str | None = None
    bbox: tuple[float, float, float, float] | None = None
    circle: tuple[float, float, float] | None = None
    near: str | None = None
    radius: Annotated[float, Field(ge=0.01, le=10_000)] | None = None
    event: str | None = None
    title: str | None = None
    min_magnitude: Annotated[float, Field(ge=-3, le=10)] = 3.5
    min_depth: Annotated[float, Field(ge=-10, le=800)] | None = None
    max_depth: Annotated[float, Field(ge=-10, le=800)] | None = None
    # Text is a day that moves with the calendar, "today" or "-30d": `start_time` and `end_time` read it.
    start: datetime | str | None = None
    end: datetime | str | None = None
    timezone: str = "UTC"

    null_rate: Annotated[float, Field(ge=1e-9, le=1e9)] | None = None
    prior: tuple[float, float] | None = None
    level: float = 0.95
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1906

    input: tuple[Path, ...] = ()
    date_order: Literal["dmy", "mdy"] | None = None
    column: tuple[str, ...] = ()
    continuous: bool = False
    csep: bool = False
    out: Path = Path("report")
    data_dir: Path = Field(default_factory=lambda: user_data_path("quakerate", appauthor=False))
    usgs_url: str = USGS_URL

    alert_magnitude: Annotated[float, Field(ge=-3, le=10)] = ALERT_MAGNITUDE
    site_url: str | None = None

    def area(self) -> "Region":
        from quakerate.catalog.places import regions

        if self.bbox:
            area = regions.bounding_box(*self.bbox)
        elif self.circle:
            area = regions.circle(*self.circle)
        elif self.near:
            area = regions.near(self.near, self.radius or DEFAULT_RADIUS_KM)
        elif path := self.region_file():
            area = regions.from_file(path)
        else:
            area = regions.named(self.region or "california")
        return area.titled(self.title or area.name)

    @property
    def has_area(self) -> bool:
        """Without one, a study of an event gets a circle around it as soon as the event is found."""
        return any(getattr(self, name) is not None for name in AREA_OPTIONS)

    def region_file(self) -> Path | None:
        return Path(self.region) if self.region and is_region_file(self.region) else None

    def start_time(self) -> datetime | None:
        return self._on_the_calendar(self.start)

    def end_time(self) -> datetime | None:
        return self._on_the_calendar(self.end)

    def _on_the_calendar(self, edge: datetime | str | None) -> datetime | None:
        if not isinstance(edge, str):
            return edge
        zone, days_ago = ZoneInfo(self.timezone), 0 if edge == "today" else int(edge[1:-1])
        day = datetime.now(zone).date() - timedelta(days_ago)
        return datetime.combine(day, time(), zone).astimezone(UTC)

    def start_or_default(self) -> datetime:
        """The start, unless the source is files, which have their own."""
        if self.start is None and (end := self.end_time()) and end <= DEFAULT_START:
            raise InputError(f"--end must come after the default start, {DEFAULT_START.date()}. Add --start.")
        return self.start_time() or DEFAULT_START

    def scope(self) -> "Scope":
        """What `refresh` fetches for this study."""
        import pandas as pd

        from quakerate.catalog.scope import Scope

        start = pd.Timestamp(self.start_or_default())
        return Scope.around(start=start, box=self.area().box, min_magnitude=self.min_magnitude)

    @field_validator("bbox", "circle", "prior", mode="before")
    @classmethod
    def _split_numbers(cls, value: Any, info: ValidationInfo) -> Any:
        form = _PARTS[str(info.field_name)]
        parts = value.replace("−", "-").split(",") if isinstance(value, str) else value
        if parts is not None and (
            isinstance(parts, dict) or not isinstance(parts, Sized) or len(parts) != form.count(",") + 1
        ):
            raise ValueError(f"give {form.count(',') + 1} numbers, as {form}")
        return parts

    @field_validator("min_magnitude")
    @classmethod
    def _without_rounding_error(cls, magnitude: float) -> float:
        # np.arange(3, 4, 0.1) holds 3.5000000000000004, which would drop every event of 3.5.
        return round(magnitude, 6)

    @field_validator("column", mode="before")
    @classmethod
    def _field_and_heading(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return [f"{field}={heading}" for field, heading in value.items()]
        choices = [value] if isinstance(value, str) else value
        if isinstance(choices, list | tuple) and not all("=" in str(each) for each in choices):
            raise ValueError("give a field and its heading in the file, such as mag=Magnitud")
        return choices

    @field_validator("input", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | Path) else value

    @field_validator("input", "out", "data_dir")
    @classmethod
    def _from_home(cls, value: Path | tuple[Path, ...]) -> Path | tuple[Path, ...]:
        # A shell leaves the ~ of --out=~/quakes as it is.
        return tuple(map(at_home, value)) if isinstance(value, tuple) else at_home(value)

    @field_validator("start", "end", mode="before")
    @classmethod
    def _in_utc(cls, value: Any) -> datetime | str | None:
        # Not left to pydantic, which reads "2020" as seconds since 1970.
        if value is None:
            return None
        if isinstance(value, str) and _MOVING_DAY.fullmatch(day := value.strip().lower().replace("−", "-")):
            return day
        try:
            moment = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value.strip())
        except (ValueError, AttributeError):
            raise ValueError(
                "give a date such as 2020-01-31, a time such as 2020-01-31T12:00, today, or -30d for days ago"
            ) from None
        if not 1000 <= moment.year < 3000:
            raise ValueError("give a year from 1000 to 2999")
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (LookupError, ValueError, OSError):
            raise ValueError("give an IANA name, such as America/Los_Angeles") from None

    @field_validator("region")
    @classmethod
    def _known_region(cls, region: str | None) -> str | None:
        if region is None or region.lower() in NAMED_REGIONS:
            return region and region.lower()
        if is_region_file(region):
            return str(at_home(region))
        if folded(region).replace(" ", "-") in NAMED_REGIONS and "/" not in region:
            return folded(region).replace(" ", "-")
        from quakerate.catalog.places.atlas import territory_named

        return "california" if territory_named(region).label == "California" else region

    @field_validator("near")
    @classmethod
    def _known_town(cls, name: str | None) -> str | None:
        if name is not None:
            from quakerate.catalog.places.town_names import town_named

            town_named(name)
        return name

    @field_validator("event")
    @classmethod
    def _an_id(cls, event: str | None) -> str | None:
        if event is not None and not re.fullmatch(r"[!-~]{1,200}", event := event.strip()):
            raise ValueError("give an earthquake's id in its catalog, such as ci38457511")
        return event

    @field_validator("title")
    @classmethod
    def _one_short_line(cls, title: str | None) -> str | None:
        if title is not None and not re.fullmatch(_TITLE, title := " ".join(title.split())):
            raise ValueError("give the area's name in 1 to 100 characters, with no control characters")
        return title

    @field_validator("bbox")
    @classmethod
    def _box_on_the_globe(cls, box: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if box:
            west, south, east, north = box
            if not -90 <= south < north <= 90:
                raise ValueError("the order is W,S,E,N, with south below north and both from -90 to 90")
            if max(abs(west), abs(east)) > 360 or not -360 < east - west <= 360 or west == east:
                raise ValueError("west and east must be different longitudes, at most 360° apart")
        return box

    @field_validator("circle")
    @classmethod
    def _circle_on_the_globe(cls, circle: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if circle:
            latitude, longitude, radius_km = circle
            if abs(latitude) > 90 or abs(longitude) > 360:
                raise ValueError("the order is LAT,LON,KM, with a latitude from -90 to 90")
            if not 0.01 <= radius_km <= 10_000:
                raise ValueError("the radius must be from 0.01 to 10,000 km")
        return circle

    @field_validator("prior")
    @classmethod
    def _gamma_prior(cls, prior: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if prior and not all(part == 0 or 1e-9 <= part <= 1e9 for part in prior):
            raise ValueError("the shape and the rate cannot be negative: each is 0, or from 1e-9 to 1e9")
        return prior

    @field_validator("level")
    @classmethod
    def _a_probability(cls, level: float) -> float:
        if not 1e-6 <= level <= 1 - 1e-9:
            raise ValueError("give a number between 0 and 1, such as 0.95: from 0.000001 to 0.999999999")
        return level

    @field_validator("usgs_url")
    @classmethod
    def _a_base_url(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.port == 0:
            raise ValueError(f"give the service's base URL, such as {USGS_URL}")
        if parts.username is not None:
            raise ValueError("the report shows this URL, so it cannot hold a user name or password")
        return url.rstrip("/")

    @field_validator("site_url")
    @classmethod
    def _a_public_address(cls, url: str | None) -> str | None:
        if url is not None and not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", url):
            raise ValueError(
                "give the address at which --out is published, such as https://example.org/quakes"
            )
        return url and url.removesuffix("/index.html").rstrip("/")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        chosen = [f"--{name}" for name in AREA_OPTIONS if getattr(self, name) is not None]
        if self.min_depth is not None and self.max_depth is not None and self.min_depth > self.max_depth:
            raise ValueError("--min-depth cannot exceed --max-depth: depths are in km, and grow downwards")
        if len(chosen) > 1:
            raise ValueError(f"{' and '.join(chosen)} each name the area: give only one")
        if self.radius is not None and self.near is None:
            raise ValueError("--radius is the distance from the town that --near names: give both")
        if (start := self.start_time()) and (end := self.end_time()) and start >= end:
            raise ValueError("--start must come before --end, which is exclusive")
        if ALERT_MAGNITUDE != self.alert_magnitude < round(self.min_magnitude - 1, 6):
            raise ValueError("--alert-magnitude can be at most 1 below --min-magnitude: no less is fetched")
        return self
