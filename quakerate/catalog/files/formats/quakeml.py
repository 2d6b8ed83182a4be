"""QuakeML: each event's preferred origin and magnitude."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from quakerate.catalog.files.formats.columns import Chosen
from quakerate.catalog.files.formats.limits import Budget
from quakerate.catalog.files.formats.table import NotACatalog, Table, text_column
from quakerate.errors import InputError

_ORIGIN = {
    "time": "time/value",
    "latitude": "latitude/value",
    "longitude": "longitude/value",
    "depth_km": "depth/value",
}
_MAGNITUDE = {"mag": "mag/value", "mag_type": "type"}
_EVENT = {"type": "type", "updated": "creationInfo/creationTime", "place": "description/text"}
_HEADINGS = (
    _ORIGIN | _MAGNITUDE | _EVENT | {"id": "publicID", "net": "agencyID", "status": "evaluationStatus"}
)


def read_quakeml(name: str, text: bytes, budget: Budget, chosen: Chosen) -> Table:
    if not re.search(rb"<(\w+:)?quakeml\b", text, re.IGNORECASE):
        raise NotACatalog(f"{name} is a web page or XML, but not QuakeML, as a failed download often is.")
    records: list[dict[str, str | None]] = []
    lines: list[int] = []
    undecided: list[int] = []

    def take(event: Element, line: int) -> None:
        budget.spend(name, rows=1)
        origin, sure_of_origin = _preferred(event, "origin", "preferredOriginID")
        magnitude, sure_of_magnitude = _preferred(event, "magnitude", "preferredMagnitudeID")
        if not (sure_of_origin and sure_of_magnitude):
            undecided.append(line)
        parts = ((origin, _ORIGIN), (magnitude, _MAGNITUDE), (event, _EVENT))
        record = {field: part.findtext(path) for part, paths in parts for field, path in paths.items()}
        net = event.get("eventsource") or origin.findtext("creationInfo/agencyID")
        status = "rejected" if _is_rejected(origin) else None
        records.append(record | {"id": _event_id(event), "net": net, "status": status})
        lines.append(line)

    _each_event(name, text, take)
    found = {
        field: text_column([record[field] for record in records])
        for field in _HEADINGS
        if chosen.get(field) != ""
    }
    table = Table(name, "QuakeML", found, _HEADINGS, "event on line", lines)
    if undecided:
        table.notes.append(
            f"In {{}}, {len(undecided):,} of the events list several origins or magnitudes and prefer none "
            "of them. The first of each is used."
        )
    return table


def _each_event(name: str, text: bytes, take: Callable[[Element, int], None]) -> None:
    """Hands over each event, without namespace prefixes and with its line, and then frees it."""
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    builder = TreeBuilder()
    open_events: list[int] = []  # their lines; an extension may nest an `event` of its own

    def start(tag: str, attributes: dict[str, str]) -> None:
        attributes = attributes and {key.rpartition(":")[2]: value for key, value in attributes.items()}
        if builder.start(tag.rpartition(":")[2], attributes).tag == "event":
            open_events.append(parser.CurrentLineNumber)

    def end(tag: str) -> None:
        element = builder.end(tag.rpartition(":")[2])
        line = open_events.pop() if element.tag == "event" else None
        if not open_events:
            if line:
                take(element, line)
            element.clear()

    def refuse_doctype(*_: object) -> None:
        raise InputError(
            f"{name}, line {parser.CurrentLineNumber}: QuakeML has no DOCTYPE, and the entities that one can "
            "declare are never expanded. Remove it, or download the file again."
        )

    parser.CharacterDataHandler = builder.data
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{name}, line {error.lineno}: the XML breaks off or is malformed "
            f"({expat.ErrorString(error.code)}). Download the file again."
        ) from None


def _preferred(event: Element, tag: str, reference: str) -> tuple[Element, bool]:
    """The origin or magnitude to use, and whether the file leaves no doubt about it."""
    listed = event.findall(tag)
    wanted = (event.findtext(reference) or "").strip()
    for candidate in listed:
        if candidate.get("publicID") == wanted:
            return candidate, True
    standing = [each for each in listed if not _is_rejected(each)] or listed
    return (standing[0] if standing else Element(tag)), len(standing) < 2


def _is_rejected(part: Element) -> bool:
    return (part.findtext("evaluationStatus") or "").strip().lower() == "rejected"


def _event_id(event: Element) -> str:
    """The id that the same service's other formats use, so that their files merge."""
    public = event.get("publicID", "")
    if asked := re.search(r"[?&]eventid=([^&]+)", public, re.IGNORECASE):
        return asked[1]
    return event.get("eventsource", "") + event.attrib["eventid"] if "eventid" in event.attrib else public
