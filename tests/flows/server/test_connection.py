import os
import socket
import urllib.request

import pytest
import requests
from prefect import flow, task
from prefect.settings import get_current_settings, temporary_settings

from quakerate.flows.server import connected, connection
from quakerate.study import USGS_URL


@pytest.fixture
def no_proxies(monkeypatch):
    """An environment that is thrown away afterwards."""
    plain = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    monkeypatch.setattr(os, "environ", plain)


@pytest.fixture
def proxy(no_proxies):
    """One that refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}"


@flow
def two():
    return task(lambda: 2)()


def test_a_proxy_is_not_asked_for_a_configured_server_on_loopback(prefect_server, proxy):
    os.environ |= {"HTTP_PROXY": proxy, "NO_PROXY": "intranet.invalid"}
    with temporary_settings({"api.url": prefect_server}), connected():
        assert two() == 2
    assert urllib.request.getproxies() == {"http": proxy, "no": "intranet.invalid,127.0.0.1"}


def test_the_systems_proxy_still_serves_usgs_and_not_the_private_server(private_server, proxy, monkeypatch):
    def as_on_macos_and_windows():
        return urllib.request.getproxies_environment() or {"http": proxy, "https": proxy}

    for module in (connection, requests.utils):
        monkeypatch.setattr(module, "getproxies", as_on_macos_and_windows)
    with connected(private_server):
        assert requests.utils.get_environ_proxies(USGS_URL)["https"] == proxy
        assert urllib.request.proxy_bypass_environment("127.0.0.1")
        assert get_current_settings().api.url.startswith("http://127.0.0.1:")
        assert two() == 2
    assert get_current_settings().api.url is None


def test_with_no_proxy_the_environment_is_left_alone(prefect_server, no_proxies):
    with temporary_settings({"api.url": prefect_server}), connected():
        assert "no_proxy" not in os.environ
