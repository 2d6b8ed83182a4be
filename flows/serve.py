"""Refreshing on a schedule: here, until stopped, or on a work pool."""

import hashlib
import os
import signal
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from filelock import FileLock, Timeout
from httpx import HTTPError
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.deployments.runner import DeploymentApplyError
from prefect.exceptions import ObjectNotFound
from prefect.settings import (
    PREFECT_API_REQUEST_TIMEOUT,
    PREFECT_API_URL,
    PREFECT_CLIENT_MAX_RETRIES,
    get_current_settings,
    temporary_settings,
)

from quakerate.errors import InputError, QuakerateError
from quakerate.flows.deployment import Timetable, register
from quakerate.flows.refresh import refresh, require_no_files
from quakerate.flows.runner import POLL_SECONDS, Runner
from quakerate.flows.server import (
    STOP_SECONDS,
    PrivateServer,
    bypass_proxy_for_loopback,
    configured_url,
    require_reachable,
)
from quakerate.flows.terminal import printable
from quakerate.report import outputs
from quakerate.study import Study

PORT = 4200


def serve(study: Study, *, cron: str, timezone: str, port: int | None = None) -> None:
    """Refresh now and then on the schedule, until Ctrl-C or SIGTERM."""
    timetable = _checked(study, cron, timezone)
    outputs.prepare(study.out)
    with suppress(KeyboardInterrupt), _refusals_explained(), ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, _interrupt))
        stack.enter_context(_only_one(study))
        if url := configured_url():
            if port is not None:
                raise InputError(
                    f"--port has no use with the configured Prefect server, {url}. Leave it out."
                )
            require_reachable(url)
            own, ui = None, get_current_settings().ui_url
        else:
            own = _OwnServer(port or PORT, stack)
            ui = own.origin
        client = stack.enter_context(get_client(sync_client=True))
        deployment_id = register(study, timetable, name=_name(study))
        stack.callback(_leave, deployment_id)
        _say(f"Report:      {(study.out / 'index.html').resolve()}")
        _say(f"Prefect UI:  {ui}")
        _say(f"Refreshing now, then on '{cron}' ({timezone}). Ctrl-C stops it.")
        _keep_running(client, deployment_id, timetable, own)


def deploy(study: Study, *, work_pool: str, cron: str, timezone: str) -> None:
    """Schedule the refresh on a work pool whose workers have quakerate installed."""
    timetable = _checked(study, cron, timezone)
    if not (url := configured_url()):
        raise InputError(
            "A work pool belongs to a Prefect server, and none is configured. Set PREFECT_API_URL, or use "
            "`quakerate serve`, which needs none."
        )
    require_reachable(url)
    name = _name(study, work_pool)
    with _refusals_explained(), get_client(sync_client=True) as client:
        try:
            client.read_work_pool(work_pool)
        except ObjectNotFound as error:
            raise InputError(
                f"--work-pool {work_pool} does not exist at {url}. Create it with "
                f"`prefect work-pool create {work_pool} --type process`."
            ) from error
        register(study, timetable, name=name, work_pool=work_pool)
    _say(f"Deployed {refresh.name}/{name}; its first run is due at {_shown(timetable.next_time())}.")
    _say(f"Its workers write the report to {study.out.resolve()}")
    _say(f"To run it now:  prefect deployment run '{refresh.name}/{name}'")


class _OwnServer:
    """A whole Prefect server on loopback, which flows use and which stops when `stack` closes."""

    def __init__(self, port: int, stack: ExitStack) -> None:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            raise InputError(
                f"--port {port}: {os.strerror(error.errno or 0)}. Give another port or, if that is a Prefect "
                f"server of yours, set PREFECT_API_URL=http://127.0.0.1:{port}/api."
            ) from error
        self._port = port
        self.origin = f"http://127.0.0.1:{port}"
        self._log = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        bypass_proxy_for_loopback()
        self._server = self._started()
        stack.callback(lambda: self._server.stop())
        stack.enter_context(temporary_settings({PREFECT_API_URL: self._server.url()}))

    def revive(self) -> None:
        if not self._server.is_running():
            self._server = self._started()
            self._server.url()

    def _started(self) -> PrivateServer:
        settings = {
            "PREFECT_API_URL": f"{self.origin}/api",
            # Prefect's default lets any web page that the user opens call this server.
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"{self.origin},http://localhost:{self._port}",
            # By default the UI is unpacked inside the installed package, which may be read-only.
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(get_current_settings().home / "ui"),
        }
        return PrivateServer(self._log, port=self._port, env=settings)


def _keep_running(
    client: SyncPrefectClient, deployment_id: UUID, timetable: Timetable, own: _OwnServer | None
) -> None:
    def note(words: str) -> None:
        _say(f"{_shown(datetime.now(ZoneInfo(timetable.timezone)))}  {words}")

    runner = Runner(client, deployment_id)
    runner.close_unfinished("Its `quakerate serve` was killed.")
    client.create_flow_run_from_deployment(deployment_id)
    is_first, is_away = True, False
    while True:
        try:
            if is_away:
                runner.close_unfinished("The Prefect server was away.")
                note("The Prefect server is back.")
                is_away = False
            run_id = runner.claim()
            if run_id is None:
                time.sleep(POLL_SECONDS)
                continue
            outcome = runner.execute(run_id, show_progress=is_first)
            is_first = False
            note(f"{outcome.state}: {outcome.words} Next: {_shown(timetable.next_time())}.")
            runner.close_unfinished(outcome.words)
        except (HTTPError, ObjectNotFound):
            if not is_away:
                note("The Prefect server does not answer; refreshes wait until it does.")
            is_away = True
            if own:
                own.revive()
            time.sleep(POLL_SECONDS)


def _leave(deployment_id: UUID) -> None:
    """Pause the schedule, so that the server makes no runs that nobody will do."""
    with (
        temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 2, PREFECT_API_REQUEST_TIMEOUT: STOP_SECONDS}),
        suppress(HTTPError, ObjectNotFound),
        get_client(sync_client=True) as client,
    ):
        Runner(client, deployment_id).close_unfinished("Its `quakerate serve` was stopped.")
        client.pause_deployment(deployment_id)


def _checked(study: Study, cron: str, timezone: str) -> Timetable:
    """Mistakes that would fail every run are refused before anything starts."""
    require_no_files(study)
    study.scope()
    return Timetable(cron, timezone)


@contextmanager
def _refusals_explained() -> Iterator[None]:
    try:
        yield
    except (HTTPError, DeploymentApplyError) as error:
        cause = str(error).partition("\n")[0]
        raise QuakerateError(
            f"The Prefect server did not take the deployment ({cause}). Check that it is running, and "
            "PREFECT_API_KEY or PREFECT_API_AUTH_STRING if it needs one."
        ) from error


@contextmanager
def _only_one(study: Study) -> Iterator[None]:
    try:
        held = FileLock(study.out / ".quakerate-serve.lock").acquire(timeout=0)
    except Timeout as error:
        raise InputError(
            f"Another `quakerate serve` is writing to {study.out}. Stop it, or give another --out."
        ) from error
    with held:
        yield


def _name(study: Study, work_pool: str | None = None) -> str:
    """The same for one report folder in one place, so that starting again replaces the deployment."""
    folder = study.out.resolve()
    digest = hashlib.sha256(os.fsencode(f"{work_pool or socket.gethostname()}:{folder}")).hexdigest()[:6]
    return "".join(letter if letter.isalnum() else "-" for letter in f"{folder.name}-{digest}")


def _interrupt(*_: object) -> None:
    # A second signal would cut the stopping short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def _shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}"


def _say(line: str) -> None:
    print(printable(line), flush=True)
