"""Pointing flows at the user's configured server, or else at a private one."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from quakerate.errors import QuakerateError
from quakerate.flows.server.private import STOP_SECONDS, PrivateServer
from quakerate.flows.server.settings import configured_url


@contextmanager
def connected(server: PrivateServer | None = None) -> Iterator[None]:
    """Flows called inside this report to the configured Prefect server, or else to a private one.

    Give a `server` that was started earlier, to hide the time that starting takes.
    """
    configured = configured_url()
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import temporary_settings

    with ExitStack() as stack:
        if configured:
            if server:
                server.stop()
            _bypass_proxy_for_loopback(configured)
            _require_reachable(configured)
        else:
            server = server or stack.enter_context(PrivateServer())
            _bypass_proxy_for_loopback(server.url())
            ours: dict[Any, str | None] = {
                "api.url": server.url(),
                "api.auth_string": server.secret,
                # These are meant for the user's own server.
                "api.key": None,
                "client.custom_headers": "{}",  # as text, since a dictionary would be merged with theirs
                "results.default_storage_block": None,
            }
            stack.enter_context(temporary_settings(ours))
        # Prefect sends task states and logs in the background, and retries at length if the server is gone.
        stack.callback(EventsWorker.drain_all, timeout=STOP_SECONDS)
        stack.callback(APILogWorker.drain_all, timeout=STOP_SECONDS)
        yield


def _require_reachable(url: str) -> None:
    from prefect import get_client
    from prefect.settings import temporary_settings

    with temporary_settings({"client.max_retries": 1}):
        if get_client(sync_client=True).api_healthcheck() is not None:
            raise QuakerateError(
                f"The Prefect server at {url} does not answer. Start it, or remove PREFECT_API_URL from the "
                "environment and from your Prefect profile, and quakerate will start its own."
            )


def _bypass_proxy_for_loopback(url: str) -> None:
    """Prefect's clients take their proxy from the environment, and have no setting for it."""
    host, proxies = urlsplit(url).hostname or "", getproxies()
    exempt = proxies.pop("no", "")
    is_exempt = exempt == "*" or host in exempt.split(",")
    if proxies and not is_exempt and re.fullmatch(r"localhost|127(\.\d+){3}|::1", host):
        # On macOS and Windows `no_proxy` alone would hide the system's proxies, so they are named with it.
        proxies["no"] = f"{exempt},{host}".lstrip(",")
        os.environ.update({f"{scheme}_proxy": address for scheme, address in proxies.items()})
