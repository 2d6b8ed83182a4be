"""Refreshing now and then on a schedule, until Ctrl-C or SIGTERM."""

import signal
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from filelock import FileLock, Timeout
from httpx import HTTPError
from prefect import get_client
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings, temporary_settings

from quakerate.errors import InputError
from quakerate.flows.schedule.deployment import (
    deployment_name,
    refusals_explained,
    register,
    require_refreshable,
)
from quakerate.flows.schedule.runner import POLL_SECONDS, Runner
from quakerate.flows.server import connected
from quakerate.flows.server.history import PASSWORD_FILE, lack_of_room, server_with_history
from quakerate.flows.server.private import STOP_SECONDS
from quakerate.flows.server.settings import configured_url
from quakerate.flows.server.timetable import Timetable, shown
from quakerate.report import outputs
from quakerate.site import Site
from quakerate.study import Study

PORT = 4200


def serve(
    subject: Study | Site, timetable: Timetable, *, port: int | None, say: Callable[[str], None]
) -> None:
    require_refreshable(subject)
    outputs.prepare(subject.out)
    with suppress(KeyboardInterrupt), refusals_explained(), ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, _interrupt))
        try:
            stack.enter_context(FileLock(subject.out / ".quakerate-serve.lock", timeout=0))
        except Timeout as error:
            raise InputError(
                f"Another `quakerate serve` is writing to {subject.out}. Stop it, or give another --out."
            ) from error
        url = configured_url()
        if url and port:
            raise InputError(f"--port has no use with the configured Prefect server, {url}. Leave it out.")
        # A container's host name changes, and its history must not.
        name = deployment_name(subject, socket.gethostname() if url else "")
        history = subject.data_dir.resolve() / f"serve-{name}"
        own = None if url else stack.enter_context(server_with_history(history, port or PORT))
        stack.enter_context(connected(own))
        client = stack.enter_context(get_client(sync_client=True))
        runner = Runner(client, register(subject, timetable, name=name), own, isinstance(subject, Site))
        stack.callback(_leave, runner)
        say(f"Report:      {(subject.out / 'index.html').resolve()}")
        say(f"Prefect UI:  {own.url().removesuffix('/api') if own else get_current_settings().ui_url}")
        if own:
            say(f"Password in: {history / PASSWORD_FILE}")
        say(f"Refreshing now, then on '{timetable.cron}' ({timetable.timezone}). Ctrl-C stops it.")
        _keep_running(runner, timetable, say)


def _keep_running(runner: Runner, timetable: Timetable, say: Callable[[str], None]) -> None:
    def note(words: str) -> None:
        say(f"{shown(datetime.now(ZoneInfo(timetable.timezone)))}  {words}")

    runner.close_unfinished("Its `quakerate serve` was killed.")
    runner.client.create_flow_run_from_deployment(runner.deployment_id)
    own, is_first, is_away = runner.own, True, False
    while True:
        if own:
            own.revive()
        try:
            if is_away:
                runner.close_unfinished("The Prefect server was away.")
            run_id = runner.claim()
            if is_away:
                note("The Prefect server is back.")
                is_away = False
            if run_id:
                outcome = runner.execute(run_id, show_progress=is_first)
                is_first = False
                note(f"{outcome} Next: {shown(timetable.next_time())}.")
                runner.close_unfinished(outcome)
                continue
        except (HTTPError, ObjectNotFound):
            if not is_away:
                shortage = lack_of_room(own.history) if own and own.history else None
                note(shortage or "The Prefect server does not answer; refreshes wait until it does.")
            is_away = True
        time.sleep(POLL_SECONDS)


def _leave(runner: Runner) -> None:
    """Pause the schedule, so that the server makes no runs that nobody will do."""
    with (
        temporary_settings({"client.max_retries": 2, "api.request_timeout": STOP_SECONDS}),
        suppress(HTTPError, ObjectNotFound),
        get_client(sync_client=True) as impatient,
    ):
        replace(runner, client=impatient).close_unfinished("Its `quakerate serve` was stopped.")
        impatient.pause_deployment(runner.deployment_id)


def _interrupt(*_: object) -> None:
    # A second signal would cut the stopping short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt
