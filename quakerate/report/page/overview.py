"""A site's index.html. It renders each study's published results.json, so it agrees with the reports."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from jinja2 import TemplateError
from markupsafe import Markup

from quakerate import __version__
from quakerate.catalog.places.regions import Region
from quakerate.errors import QuakerateError
from quakerate.report.charts.locator import WIDTH, locator
from quakerate.report.page.render import asset, environment
from quakerate.site import NamedStudy, Site


@dataclass
class Card:
    name: str
    title: str
    failed: bool
    has_report: bool
    region: Region | None = None
    body: Markup | None = None
    # The magnitude of its most important running sequence.
    sequence: float | None = None


def overview(site: Site, failed: Collection[str]) -> bytes:
    cards = [_card(study, study.name in failed) for study in site.studies]
    cards.sort(key=lambda card: (card.sequence is None, -(card.sequence or 0)))
    regions = {card.name: card.region for card in cards if card.region}
    drawn = locator(list(regions.values())) if regions else None
    html = (
        environment()
        .get_template("overview/index.html")
        .render(
            title=site.title,
            timezone=site.timezone,
            cards=cards,
            map=drawn,
            marks=dict(zip(regions, drawn.marks, strict=True)) if drawn else {},
            width=WIDTH,
            version=__version__,
            generated_at=datetime.now(UTC).isoformat(timespec="seconds"),
            style=Markup((asset("report.css") + asset("overview.css")).decode()),
            script=Markup(asset("card.js").decode()),
        )
    )
    return html.encode(errors="replace")


def _card(study: NamedStudy, failed: bool) -> Card:
    card = Card(study.name, study.title or study.name, failed, (study.out / "index.html").exists())
    with suppress(QuakerateError):
        card.region = study.area()
        if not (study.title or study.bbox or study.circle):
            card.title = study.near or card.region.name
    card.title = re.sub(r"^the ", "The ", card.title)
    try:
        results = json.loads((study.out / "results.json").read_bytes())
        card.body = Markup(environment().get_template("overview/card.html").render(r=results))
        card.sequence = next((each["mainshock"]["mag"] for each in results.get("sequences", ())), None)
    except (OSError, ValueError, LookupError, TemplateError):
        # The last report of a study that failed may be missing, or of an earlier version.
        if not failed:
            raise
    return card
