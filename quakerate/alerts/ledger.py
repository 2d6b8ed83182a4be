"""What has been seen and told, so that nothing is told twice.

docs/alerts.md describes the format. Released versions of it must stay readable.
"""

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal
from uuid import UUID

from pydantic import BaseModel

from quakerate.errors import QuakerateError

FORMAT_VERSION = 1


class Quake(BaseModel):
    """Enough to know an earthquake again when its id has changed."""

    ids: frozenset[str]
    time: datetime
    latitude: float
    longitude: float


class Zone(BaseModel):
    """A sequence, known by where it runs, since a larger earthquake takes over as its mainshock."""

    latitude: float
    longitude: float
    radius_km: float
    last_seen: datetime


class Watch(BaseModel):
    """What one study has seen."""

    watermark: datetime
    magnitude: float
    quakes: list[Quake]
    # None until a refresh has reached the study's analyses.
    zones: list[Zone] | None


class Alert(BaseModel):
    id: UUID
    kind: Literal["earthquake", "revised", "sequence", "failing"]
    at: datetime
    title: str
    text: str
    # The study whose report says more.
    study: str = ""
    magnitude: float | None = None
    outlook: str | None = None
    event_url: str | None = None
    # The labels of the addresses that have yet to take it.
    owed: list[str] = []


class Ledger(BaseModel):
    format_version: int = FORMAT_VERSION
    # Rises at each writing, so that the later of two copies is known.
    revision: int = 0
    feed_id: UUID
    title: str = "Earthquakes"
    watches: dict[str, Watch] = {}
    failures: dict[str, int] = {}
    told_quakes: list[Quake] = []
    told_zones: list[Zone] = []
    # Newest first.
    alerts: list[Alert] = []


def latest_ledger(copies: Sequence[Path]) -> Ledger | None:
    """A damaged copy is passed over while another can be read."""
    found, damaged = [], []
    for path in copies:
        try:
            found.append(_read(path))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError, LookupError, TypeError):
            damaged.append(path)
    if damaged and not found:
        raise QuakerateError(
            f"No alerts were sent, since their record in {' and '.join(map(str, damaged))} cannot be read. "
            "Restore it, or delete it: alerts then start anew from the next refresh."
        )
    return max(found, key=lambda ledger: ledger.revision, default=None)


def _read(path: Path) -> Ledger:
    fields = json.loads(path.read_bytes())
    if fields["format_version"] > FORMAT_VERSION:
        raise QuakerateError(
            f"No alerts were sent, since {path} was written by a newer quakerate (format "
            f"{fields['format_version']}; this one reads up to {FORMAT_VERSION}). Upgrade quakerate."
        )
    return Ledger.model_validate(fields)
