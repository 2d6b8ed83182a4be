"""What was analysed, where it came from, and how to get the same findings again."""

import platform
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from importlib import import_module
from importlib.metadata import version

from quakerate import __version__, core
from quakerate.catalog.model import Footprint, Origin
from quakerate.options import SELECTION_OPTIONS, command_line
from quakerate.sample.model import Sample

LIBRARIES = ("numpy", "scipy", "pandas", "shapely", "prefect")
_ANALYSIS_OPTIONS = (
    "title",
    "timezone",
    "null_rate",
    "prior",
    "level",
    "seed",
    "date_order",
    "column",
    "continuous",
)
# The modules whose constants the report quotes.
_QUOTED = {
    "findings.exponential": "estimation counts",
    "findings": "declustering where",
    "inference": "bayes_factor chains mcmc simulation",
    "sample": "overview selection",
    "seismicity.declustering": "gardner_knopoff nearest_neighbour",
    "seismicity.etas": "fitting generic",
    "seismicity.forecast": "backtest outlook steady temporal_etas",
    "seismicity.forecast.space_time": "forecaster ledger nearby places",
    "seismicity.gaps": "exponential_check laws",
    "seismicity.magnitudes": "b_value completeness detection steps",
    "seismicity.sequences": "running",
    "seismicity.space_time": "mainshocks",
    "seismicity.years": "busy_places",
    "seismicity.rate": "change_point periods recent window_rate",
}

Constants = dict[str, dict[str, float | tuple[float, ...]]]


@dataclass(frozen=True)
class Run:
    generated_at: datetime
    version: str
    retrieved_at: datetime | None
    stale_after: datetime | None
    origins: tuple[Origin, ...]
    coverage: Footprint
    smallest_magnitude: float
    command: str
    refresh_command: str
    versions: dict[str, str]


@dataclass(frozen=True)
class Source:
    kind: str
    sha256: str
    time_resolution_days: float


@dataclass(frozen=True)
class Terms:
    """The study's options as they were applied."""

    start: datetime
    end: datetime
    region: str
    extent: str
    window_days: float
    min_magnitude: float
    area: str
    null_rate: float | None
    null_rate_origin: str
    prior: core.Gamma
    prior_origin: str
    level: float
    seed: int
    timezone: str


@dataclass(frozen=True)
class Size:
    n_events: int
    n_gaps: int
    total_days: float


def describe_run(sample: Sample, stale_after: datetime | None) -> Run:
    catalog, study = sample.catalog, sample.study
    # A report gets passed on, so it names files without their folders.
    public = study.model_copy(update={"region": path.name}) if (path := study.region_file()) else study
    fixed = public.model_copy(update={"start": study.start_time(), "end": study.end_time()})
    return Run(
        generated_at=datetime.now(UTC).replace(microsecond=0),
        version=__version__,
        retrieved_at=catalog.retrieved_at,
        stale_after=stale_after,
        origins=catalog.origins,
        coverage=catalog.coverage,
        smallest_magnitude=catalog.events["mag"].min(),
        command=command_line(fixed, "report", (*SELECTION_OPTIONS, *_ANALYSIS_OPTIONS)),
        refresh_command=command_line(public, "refresh", (*SELECTION_OPTIONS, "timezone")),
        versions={"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
    )


def terms(sample: Sample) -> Terms:
    as_in_sample = (getattr(sample, each.name) for each in fields(Terms)[4:])
    return Terms(
        sample.window.start,
        sample.window.end,
        sample.region.kind,
        sample.region.extent if sample.has_locations else "",
        *as_in_sample,
    )


def constants() -> Constants:
    """The methods' fixed numbers, by module, so that no output has to type one again."""
    return {
        module: {
            name.lower(): value
            for name, value in vars(import_module(f"quakerate.{package}.{module}")).items()
            if name[0].isupper() and _is_numeric(value) and not hasattr(core, name)
        }
        for package, modules in _QUOTED.items()
        for module in modules.split()
    }


def _is_numeric(value: object) -> bool:
    return all(isinstance(each, int | float) for each in (value if isinstance(value, tuple) else [value]))
