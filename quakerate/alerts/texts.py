"""Alerts as an Atom feed (RFC 4287) and as one message. Place names come from outside, and stay text."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from quakerate.alerts.addresses import Message
from quakerate.alerts.ledger import Alert, Ledger

MOST_IN_A_MESSAGE = 10
CAUTION = "Magnitudes are provisional, and this is neither an official warning nor an official forecast."
# How quakerate's own feed begins.
FEED_BEGINNING = rb"(?s).*<generator>quakerate</generator>"

_NO_ALERT_YET = datetime(1970, 1, 1, tzinfo=UTC)


def feed(ledger: Ledger, title: str, site_url: str | None) -> bytes:
    """Without a `site_url`, links start from the feed's own address."""
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = ledger.alerts[0].at if ledger.alerts else _NO_ALERT_YET
    _add(root, generator="quakerate", id=ledger.feed_id.urn, title=title, updated=updated.isoformat())
    _add(SubElement(root, "author"), name="quakerate")
    SubElement(root, "link", href=_page(site_url, ""))
    if site_url:
        SubElement(root, "link", rel="self", href=f"{site_url}/feed.xml")
    for alert in ledger.alerts:
        entry = SubElement(root, "entry")
        summary = " ".join(filter(None, [alert.text, alert.outlook, _caution([alert])]))
        _add(entry, id=alert.id.urn, title=alert.title, updated=alert.at.isoformat(), summary=summary)
        SubElement(entry, "category", term=alert.kind)
        SubElement(entry, "link", href=_page(site_url, alert.study))
        if alert.event_url:
            SubElement(entry, "link", rel="related", href=alert.event_url)
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def message(alerts: Sequence[Alert], site_url: str | None, cause: str | None = None) -> Message:
    """Failures first, since the cut must not hide them; then by magnitude. Each outlook stands once."""
    largest = sorted(alerts, key=lambda alert: (alert.magnitude is not None, -(alert.magnitude or 0)))
    shown, paragraphs, outlooks = largest[:MOST_IN_A_MESSAGE], [], set()
    for alert in shown:
        lines = [alert.text, None if alert.outlook in outlooks else alert.outlook]
        if alert.kind == "failing" and cause:
            lines.append(f"This time: {cause}")
        links = [site_url and _page(site_url, alert.study), alert.event_url]
        paragraphs.append("\n".join([*map(_in_a_chat, filter(None, lines)), *filter(None, links)]))
        outlooks.add(alert.outlook)
    if len(alerts) > len(shown):
        paragraphs.append(f"And {len(alerts) - len(shown):,} more, none of them larger.")
    lead = next((alert for alert in shown if alert.magnitude is not None), shown[0])
    more = f" (and {len(alerts) - 1:,} more)" if len(alerts) > 1 else ""
    return Message(_in_a_chat(lead.title) + more, "\n\n".join(filter(None, [*paragraphs, _caution(alerts)])))


def _caution(alerts: Sequence[Alert]) -> str | None:
    return CAUTION if any(alert.kind != "failing" for alert in alerts) else None


def _page(site_url: str | None, study: str) -> str:
    return "/".join(filter(None, [site_url, study, "index.html"]))


def _add(parent: Element, **children: str) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = _one_line(text)


def _one_line(text: str) -> str:
    """Without what XML forbids, and what would end a mail's header."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text).split())


def _in_a_chat(text: str) -> str:
    """Apprise escapes HTML and Markdown, but would let @everyone call everyone."""
    return _one_line(text).replace("@", "@\N{ZERO WIDTH SPACE}")
