"""Requests to the FDSN event service: paced, retried, and accepted only when whole."""

import json
import logging
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import pandas as pd
import requests
from urllib3.exceptions import InvalidHeader, LocationValueError, ReadTimeoutError
from urllib3.util import Retry

from quakerate import __version__
from quakerate.catalog.files.formats.geojson import events_from_features
from quakerate.catalog.scope import Scope
from quakerate.catalog.usgs.query import parameters, wire_time
from quakerate.errors import InputError, QuakerateError

T = TypeVar("T")
_Reader = Callable[[requests.Response], T]

log = logging.getLogger("quakerate.progress")

# A search is halved while it is longer than these: when it is over the cap, and when it is merely slow.
SHORTEST_OVER_CAP = pd.Timedelta(seconds=1)
SHORTEST_SLOW = pd.Timedelta(days=1)

# After a slow search, as long a one is tried again only after this many answers; twice as many each time.
ANSWERS_BEFORE_WIDENING = 8
# A service that trickles will do so for any search, and each try costs a whole deadline.
MOST_HALVINGS_AT_DEADLINE = 2

_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")
_CHECK_URL = "Check --usgs-url, which is the base URL of the service, ending before /query."


@dataclass(frozen=True)
class Patience:
    """Seconds. Each sequence holds the waits between the attempts at one request."""

    pause: float = 1.0
    connect_timeout: float = 10.0
    read_timeout: float = 90.0
    # For a whole request. The timeouts start afresh with each byte.
    deadline: float = 120.0
    # Errors are cached for a minute, and the rate limit counts over five.
    after_error: Sequence[float] = (2, 8, 25, 65)
    after_rate_limit: Sequence[float] = (10, 30, 90, 180)
    # With no answer yet, the cause is most likely the network or the address, and the user is waiting.
    before_contact: Sequence[float] = (1, 3)
    longest_retry_after: float = 600.0
    sleep: Callable[[float], None] = time.sleep


class TooWide(Exception):
    """The service cannot answer this search, and may answer its halves."""


class _NotComCat(Exception):
    """A whole answer, of a kind that asking again will not change."""


class _NoSuchEvent(Exception):
    pass


class _TryAgain(Exception):
    def __init__(self, what: str, waits: Sequence[float], *, asked: float | None = None) -> None:
        super().__init__(what)
        self.waits = waits
        self.asked = asked


class Client:
    """Searches one scope. Bounds are whole seconds, and both are included."""

    def __init__(self, url: str, scope: Scope, patience: Patience | None = None) -> None:
        self.url = url.rstrip("/")
        self.scope = scope
        self.requests_made = 0
        is_local = _LOOPBACK.fullmatch(urlsplit(url).hostname or "") is not None
        self._patience = patience or (Patience(pause=0) if is_local else Patience())
        self._has_answered = False
        self._overruns = 0
        self._working_span = SHORTEST_SLOW
        self._narrow_for, self._next_narrow_for = 0, ANSWERS_BEFORE_WIDENING
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"quakerate/{__version__} (earthquake rate reports)"
        # A proxy named in the environment cannot reach this machine's loopback.
        self._session.trust_env = not is_local

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def clock(self, at: pd.Timestamp) -> pd.Timestamp:
        """The service's own time, from a search of the one instant `at`. Vary that to get past caches."""
        return self._search("query", at, at, _read_clock)

    def events(
        self, start: pd.Timestamp, end: pd.Timestamp, *, updated_after: pd.Timestamp | None = None
    ) -> pd.DataFrame:
        more = {"orderby": "time-asc"}
        if updated_after is not None:
            more["updatedafter"] = wire_time(updated_after)
        return self._search("query", start, end, _read_events, **more)

    def event(self, code: str) -> pd.DataFrame:
        """One row, with the preferred id. The service ignores the rest of such a search."""
        try:
            return self._search("query", self.scope.start, self.scope.start, _read_event, eventid=code)
        except _NoSuchEvent as refusal:
            raise InputError(f"--event {code}: the event service at {self.url} {refusal}.") from None

    def count(self, start: pd.Timestamp, end: pd.Timestamp) -> int:
        return self._search("count", start, end, _read_count)

    def _search(
        self, endpoint: str, start: pd.Timestamp, end: pd.Timestamp, read: _Reader[T], **more: str
    ) -> T:
        if self._narrow_for > 0 and end - start > self._working_span:
            raise TooWide
        # Not urllib3's Retry, which sees neither a broken body nor a search that needs halving.
        query = parameters(self.scope, start, end) | more
        failures = 0
        wait = self._patience.pause if self.requests_made else 0
        while True:
            if wait:
                self._patience.sleep(wait)
            try:
                return self._answer(self._get(endpoint, query, end - start), end - start, read)
            except _TryAgain as failure:
                if failures >= len(failure.waits):
                    way_out = (
                        "Try again later." if self._has_answered else "Check the network and --usgs-url."
                    )
                    raise self._error(f"{failure} ({failures + 1} attempts)", way_out) from failure
                if (failure.asked or 0) > self._patience.longest_retry_after:
                    pause = f"asks for a pause of {failure.asked:,.0f} s"
                    raise self._error(f"{failure} and {pause}", "Try again after that.") from failure
                wait = failure.waits[failures] if failure.asked is None else failure.asked
                wait = max(wait, self._patience.pause)
                failures += 1
                log.info(f"The service {failure}; trying again in {wait:.0f} s")

    def _answer(self, response: requests.Response, span: pd.Timedelta, read: _Reader[T]) -> T:
        status, patience = response.status_code, self._patience
        if status == 200 and response.content[:200].lstrip().startswith(b"<"):
            # From the first request on, that is a wrong address or a network's sign-in page.
            waits = patience.after_error if self._has_answered else patience.before_contact
            raise _TryAgain("sent a web page in place of data", waits)
        self._has_answered = True
        if status in (200, 204):
            self._narrow_for -= 1
            try:
                return read(response)
            except _NotComCat as error:
                what = "sends none of USGS's metadata, so it is not a service that quakerate can use"
                raise self._error(what, _CHECK_URL) from error
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
                raise _TryAgain("sent an incomplete or malformed answer", patience.after_error) from error
        if read is _read_event and status in (404, 409):
            raise _NoSuchEvent("has no earthquake of that id" if status == 404 else "has deleted that event")
        is_over_cap = status == 413 or (status == 400 and "exceeds search limit" in response.text)
        is_slow = status == 504 or (status == 503 and "is full" in response.text)
        if is_over_cap and span > SHORTEST_OVER_CAP:
            raise TooWide
        if is_slow:
            self._halve_if_long(span)
        what = f"answered {status}{_explanation(response)}"
        if status == 429:
            raise _TryAgain(f"{what} (too many requests)", patience.after_rate_limit, asked=_asked(response))
        if status >= 500:
            raise _TryAgain(what, patience.after_error, asked=_asked(response))
        raise self._error(what, "Raise --min-magnitude." if is_over_cap else _CHECK_URL)

    def _get(self, endpoint: str, query: dict[str, str], span: pd.Timedelta) -> requests.Response:
        patience = self._patience
        self.requests_made += 1
        timeout = (patience.connect_timeout, patience.read_timeout)
        try:
            url = f"{self.url}/{endpoint}"
            return _within(patience.deadline, lambda: self._session.get(url, params=query, timeout=timeout))
        except TimeoutError as error:
            self._overruns += 1
            if self._overruns <= MOST_HALVINGS_AT_DEADLINE:
                self._halve_if_long(span)
            what = f"did not finish an answer within {patience.deadline:g} s"
            raise self._error(what, "Check the network, or try again later.") from error
        except requests.exceptions.SSLError as error:
            waits = patience.after_error if self._has_answered else ()
            raise _TryAgain("could not be reached over a trusted TLS connection", waits) from error
        except (requests.exceptions.ChunkedEncodingError, requests.exceptions.ContentDecodingError) as error:
            raise _TryAgain("sent an incomplete or malformed answer", patience.after_error) from error
        except (requests.ConnectionError, requests.Timeout) as error:
            # requests reports a timeout in the middle of a body as a ConnectionError.
            if any(isinstance(cause, ReadTimeoutError) for cause in error.args):
                self._halve_if_long(span)
                raise _TryAgain(
                    f"was silent for {patience.read_timeout:g} s", patience.after_error
                ) from error
            waits = patience.after_error if self._has_answered else patience.before_contact
            raise _TryAgain("could not be reached", waits) from error
        except (requests.RequestException, LocationValueError) as error:
            raise self._error(f"cannot be asked: {str(error).rstrip('.')}", _CHECK_URL) from error

    def _halve_if_long(self, span: pd.Timedelta) -> None:
        """Later searches keep to the half too, but not for good: the service may have had a bad minute."""
        if span > SHORTEST_SLOW:
            self._working_span = max(span / 2 + pd.Timedelta(seconds=1), SHORTEST_SLOW)
            if self._narrow_for <= 0:
                self._narrow_for, self._next_narrow_for = self._next_narrow_for, 2 * self._next_narrow_for
            raise TooWide

    def _error(self, what: str, way_out: str) -> QuakerateError:
        return QuakerateError(f"The event service at {self.url} {what}. Nothing was changed. {way_out}")


def _within(seconds: float, call: Callable[[], T]) -> T:
    """Raises TimeoutError. requests has no deadline, and an executor's thread would hold up the exit."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


def _collection(response: requests.Response) -> dict[str, Any]:
    """Rows are streamed after the status is sent, so a 200 proves nothing."""
    document: dict[str, Any] = json.loads(response.content)
    if not isinstance(document, dict) or not {"status", "generated"} <= set(document.get("metadata") or ()):
        raise _NotComCat
    metadata, listed = document["metadata"], len(document["features"])
    if metadata["status"] != 200 or metadata.get("count", listed) != listed:
        raise ValueError("the features do not agree with the metadata")
    return document


def _read_clock(response: requests.Response) -> pd.Timestamp:
    if response.status_code == 204:
        return pd.Timestamp(parsedate_to_datetime(response.headers["Date"])).tz_convert("UTC")
    return pd.Timestamp(int(_collection(response)["metadata"]["generated"]) // 1000, unit="s", tz="UTC")


def _read_events(response: requests.Response) -> pd.DataFrame:
    features = [] if response.status_code == 204 else _collection(response)["features"]
    aliases = pd.Series([feature["properties"].get("ids") or "" for feature in features], dtype="str")
    events = events_from_features(features).assign(ids=aliases)
    # Only the stubs of deleted events lack these.
    return events[(events["id"] != "") & events["time"].notna()]


def _read_event(response: requests.Response) -> pd.DataFrame:
    return events_from_features([json.loads(response.content)])


def _read_count(response: requests.Response) -> int:
    return 0 if response.status_code == 204 else int(json.loads(response.content)["count"])


def _asked(response: requests.Response) -> float | None:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", ""))
    except InvalidHeader:
        return None


def _explanation(response: requests.Response) -> str:
    """The second paragraph of the service's own error text, with nothing in it that a terminal would obey."""
    paragraphs = response.text.split("\n\n")
    if not paragraphs[0].startswith("Error ") or len(paragraphs) < 2:
        return ""
    printable = "".join(letter if letter.isprintable() else " " for letter in paragraphs[1][:200])
    return f": “{printable.strip().rstrip('.')}”"
