"""After a refresh: record its news, write the feed, and send what each address is owed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from quakerate.alerts import texts
from quakerate.alerts.addresses import deliver, labelled_addresses
from quakerate.alerts.ledger import Ledger, latest_ledger
from quakerate.alerts.rules import news
from quakerate.alerts.sightings import Sighting
from quakerate.atomic import write_atomically
from quakerate.catalog.usgs.store import digest
from quakerate.errors import InputError, QuakerateError
from quakerate.locks import locked
from quakerate.report.outputs import refuse_foreign_file
from quakerate.site import Site
from quakerate.study import Study

FEED = "feed.xml"
LEDGER = ".quakerate-alerts.json"
MOST_ALERTS_KEPT = 200
LOCK_SECONDS = 300.0


@dataclass(frozen=True)
class Told:
    titles: tuple[str, ...] = ()
    # What could not be delivered. None of it fails the run.
    problems: tuple[str, ...] = ()

    def summary(self) -> list[tuple[str, str]]:
        shown = self.titles[: texts.MOST_IN_A_MESSAGE]
        return [*(("Alert", title) for title in shown), *(("Warning", text) for text in self.problems)]


def tell(subject: Study | Site, sightings: Sequence[Sighting], failures: Mapping[str, str]) -> Told:
    """`failures` holds the cause for each study that failed, by name."""
    with _ledger(subject) as ledger:
        alerts = news(ledger, sightings, failures, datetime.now(UTC).replace(microsecond=0))
        for alert in alerts:
            alert.owed = list(labelled_addresses())
        ledger.alerts = [*alerts, *ledger.alerts][: max(len(alerts), MOST_ALERTS_KEPT)]
        if isinstance(subject, Study) and sightings:
            ledger.title = f"Earthquakes in {sightings[0].area}"
        # Before sending, so that a run which is killed meanwhile leaves the alerts owed.
        _save(subject, ledger)
        problems = _write_feed(subject, ledger) + _send_owed(subject, ledger, failures)
    return Told(tuple(alert.title for alert in alerts), tuple(problems))


def keep_feed(site: Site) -> Told:
    """For `report`, which finds no news and sends nothing: the overview links to the feed."""
    with _ledger(site) as ledger:
        return Told(problems=tuple(_write_feed(site, ledger)))


@contextmanager
def _ledger(subject: Study | Site) -> Iterator[Ledger]:
    """Held while sending too, so that of two runs only one sends."""
    try:
        with locked(subject.out / ".quakerate-alerts.lock", guards=subject.out / FEED, seconds=LOCK_SECONDS):
            feed_id = uuid5(NAMESPACE_URL, subject.out.resolve().as_uri())
            yield latest_ledger(_copies(subject)) or Ledger(feed_id=feed_id)
    except OSError as error:
        raise QuakerateError(
            f"Cannot keep the alerts in {subject.out}: {error.strerror}. "
            "Make room there, or use another --out."
        ) from error


def _copies(subject: Study | Site) -> tuple[Path, Path]:
    """Workers share the first, though each may have its own data folder. CI keeps only the second."""
    return subject.out / LEDGER, subject.data_dir / "alerts" / f"{digest(str(subject.out.resolve()))}.json"


def _save(subject: Study | Site, ledger: Ledger) -> None:
    ledger.revision += 1
    own, spare = _copies(subject)
    encoded = ledger.model_dump_json().encode()
    write_atomically(own, encoded)
    # An unusable data folder fails the refresh itself, and must not stop the alert that says so.
    with suppress(OSError):
        spare.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(spare, encoded)


def _write_feed(subject: Study | Site, ledger: Ledger) -> list[str]:
    try:
        refuse_foreign_file(subject.out / FEED, texts.FEED_BEGINNING)
    except InputError as error:
        return [f"The feed was not written. {error}"]
    title = subject.title if isinstance(subject, Site) else ledger.title
    write_atomically(subject.out / FEED, texts.feed(ledger, title, subject.site_url))
    return []


def _send_owed(subject: Study | Site, ledger: Ledger, failures: Mapping[str, str]) -> list[str]:
    messages = {}
    for label in labelled_addresses():
        if owed := [alert for alert in ledger.alerts if label in alert.owed]:
            cause = next(iter(failures.values()), None)
            messages[label] = texts.message(owed, subject.site_url, cause)
    if not messages:
        return []
    problems = deliver(messages)
    for alert in ledger.alerts:
        alert.owed = [label for label in alert.owed if label in problems or label not in messages]
    _save(subject, ledger)
    return [f"{problem} The next refresh tries again." for problem in problems.values()]
