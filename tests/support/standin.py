"""A stand-in for the USGS event service: real HTTP on loopback, a settable clock, and faults on demand.

PYTHONPATH=tests python -m support.standin data/usgs_california_2020_m3.csv --port 8080
"""

import argparse
import contextlib
import gzip
import json
import threading
import time
from dataclasses import dataclass, replace
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from support.standin_events import DAY_MS, milliseconds, moment, read_events
from support.standin_service import BASE_PATH, CAP, HTML, JSON, Answer, answer, error

CACHE_MS = 60_000
RETRY_AFTER = 7


def _page(status, title):
    return lambda *_: Answer(status, f"<!DOCTYPE html><html><body><h1>{title}</h1></body></html>", HTML)


def _error(status, message, **headers):
    return lambda _, target, now: replace(error(status, message, target, now), headers=headers)


def _short(good, *_):
    document = json.loads(good.body)
    document["features"] = document.get("features", [])[:-1]
    return replace(good, body=json.dumps(document))


def _no_metadata(good, *_):
    document = json.loads(good.body)
    document.pop("metadata", None)
    return replace(good, body=json.dumps(document))


def _json_error(*_):
    metadata = {"generated": 0, "status": 503, "count": 0}
    return Answer(200, json.dumps({"type": "FeatureCollection", "metadata": metadata, "features": []}), JSON)


# Each takes the answer that was due, the request's target and the time.
WRONG_ANSWERS = {
    "429": _error(429, "Too many requests."),
    "429-retry-after": _error(429, "Too many requests.", **{"Retry-After": str(RETRY_AFTER)}),
    "429-for-a-day": _error(429, "Too many requests.", **{"Retry-After": "86400"}),
    "503": _error(503, "The service is unavailable."),
    "503-full": _error(503, "The table '/tmp/search' is full"),
    "504": _page(504, "504 Gateway Time-out"),
    "400": _error(400, 'Unknown parameter "minmagnitude".'),
    "404": _page(404, "404 Not Found"),
    "html": _page(200, "Sign in to this network"),
    "204": lambda *_: Answer(204),
    "json-error": _json_error,
    # GeoJSON as other services write it.
    "no-metadata": _no_metadata,
    # Well formed, with one feature fewer than its own count.
    "short": _short,
    # Whole as HTTP, with the rows stopping midway.
    "truncated": lambda good, *_: replace(good, body=good.body[: len(good.body) // 2] + "Error 503"),
}
# No answer until the server stops; half a body and then silence; half a body and then a closed connection;
# a closed connection.
BROKEN_CONNECTIONS = ("timeout", "stall", "cut", "drop")
# A byte every `trickle_seconds` without end, after these bytes.
TRICKLES = {
    "trickle-head": b"HTTP/1.1 200 OK\r\nServer: ",
    "trickle-body": b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n",
}
FAULTS = (*WRONG_ANSWERS, *BROKEN_CONNECTIONS, *TRICKLES)


def _days_searched(target):
    query = dict(parse_qsl(urlsplit(target).query))
    try:
        return (milliseconds(query["endtime"]) - milliseconds(query["starttime"])) / DAY_MS
    except (KeyError, ValueError):
        return 0


@dataclass
class _Fault:
    kind: str
    times: float
    after: int
    matching: str


class StandIn:
    """Use it in a `with`. `events` (by id) and `clock` (milliseconds) may be changed between requests."""

    def __init__(self, events, *, clock=None, port=0, cap=CAP, empty_is_204=False, caches=False, runs=False):
        self.serve(events, clock=clock)
        self.cap, self.empty_is_204, self.caches, self.runs = cap, empty_is_204, caches, runs
        self.trickle_seconds = 30
        # Searches of more days than this get a 504, and are counted.
        self.longest_days, self.timed_out = float("inf"), 0
        # The target of every request so far.
        self.requests = []
        self.last_headers = {}
        self.stopping = threading.Event()
        self._faults, self._cache, self._lock = [], {}, threading.Lock()
        self._started = time.monotonic()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{BASE_PATH}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def serve(self, events, *, clock=None):
        """Replace the catalog. The clock defaults to the first whole second after its last event."""
        self.events = {event.id: event for event in events}
        last = max((event.time for event in self.events.values()), default=0)
        self.clock = last // 1000 * 1000 + 1000 if clock is None else clock

    @property
    def now(self):
        return self.clock + (round(1000 * (time.monotonic() - self._started)) if self.runs else 0)

    def revise(self, event_id, /, *, silently=False, **changes):
        """Change an event, its id too. Unless `silently`, `updated` moves to the present."""
        with self._lock:
            old = self.events.pop(event_id)
            new = replace(old, **{"updated": old.updated if silently else self.now, **changes})
            self.events[new.id] = new

    def delete(self, event_id):
        self.revise(event_id, status="deleted", place=None, mag_type=None)

    def merge(self, event_id, *, into, silently=False):
        """The absorbed event leaves no record but its ids."""
        absorbed = self.events.pop(event_id)
        ids = (*self.events[into].other_ids, absorbed.id, *absorbed.other_ids)
        self.revise(into, silently=silently, other_ids=ids)

    def fail(self, kind, *, times=float("inf"), after=0, matching=""):
        """Of the requests whose target holds `matching`, let `after` pass and spoil the next `times`."""
        assert kind in FAULTS, kind
        self._faults.append(_Fault(kind, times, after, matching))

    def mend(self):
        self._faults.clear()

    def faults_left(self):
        return sum(fault.times for fault in self._faults)

    def respond(self, target):
        """The answer, and the fault to deliver it with."""
        with self._lock:
            self.requests.append(target)
            now, fault = self.now, self._next_fault(target)
            if _days_searched(target) > self.longest_days:
                fault, self.timed_out = "504", self.timed_out + 1
            made, due = self._cache.get(target, (now, None))
            if due is None or not 0 <= now - made < CACHE_MS:
                made, events = now, list(self.events.values())
                due = answer(target, events, now, cap=self.cap, empty_is_204=self.empty_is_204)
                if fault in WRONG_ANSWERS:
                    due = WRONG_ANSWERS[fault](due, target, now)
            if self.caches:
                self._cache[target] = (made, due)
            return due, fault

    def _next_fault(self, target):
        for fault in self._faults:
            if fault.matching in target and fault.times > 0:
                fault.after -= 1
                if fault.after < 0:
                    fault.times -= 1
                    return fault.kind
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Clients give up and are killed: that is what is being tested.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        standin = self.server.standin
        standin.last_headers = self.headers
        due, fault = standin.respond(self.path)
        if fault in TRICKLES:
            self.wfile.write(TRICKLES[fault])
            while not standin.stopping.wait(standin.trickle_seconds):
                self.wfile.write(b" ")
        elif fault not in ("timeout", "drop"):
            body = self._send_head(due, standin.now)
            self.wfile.write(body[: len(body) // 2] if fault in BROKEN_CONNECTIONS else body)
        if fault in ("timeout", "stall"):
            standin.stopping.wait()
        if fault in (*BROKEN_CONNECTIONS, *TRICKLES):
            self.close_connection = True

    def _send_head(self, due, now):
        body = due.body.encode()
        headers = {
            "Date": format_datetime(moment(now), usegmt=True),
            "Content-Type": due.content_type,
            "Cache-Control": f"public, max-age={CACHE_MS // 1000}",
            **due.headers,
        }
        if body and "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, compresslevel=1), "gzip"
        self.send_response_only(due.status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        return body


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", help="ComCat CSV files, plain or gzipped, or folders of them")
    parser.add_argument("--port", type=int, default=0, help="default: any free one")
    parser.add_argument("--clock", type=milliseconds, help="the service's time; default: its last event")
    parser.add_argument("--runs", action="store_true", help="let the clock run from there")
    parser.add_argument("--cap", type=int, default=CAP, help="the most events in one answer")
    parser.add_argument("--empty-is-204", action="store_true")
    parser.add_argument("--caches", action="store_true", help="repeat an answer for a minute of the clock")
    parser.add_argument(
        "--fault",
        action="append",
        default=[],
        metavar="KIND[:TIMES[:AFTER]]",
        help=f"spoil TIMES requests (default: all) after the first AFTER. Kinds: {', '.join(FAULTS)}",
    )
    options = vars(parser.parse_args())
    faults = [fault.split(":") for fault in options.pop("fault")]
    with StandIn(read_events(*options.pop("files")), **options) as standin:
        for kind, *numbers in faults:
            standin.fail(kind, **dict(zip(("times", "after"), map(int, numbers), strict=False)))
        print(standin.url, flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            standin.stopping.wait()


if __name__ == "__main__":
    main()
