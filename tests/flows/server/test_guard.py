import json
import os
import socket

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from support.servers import basic

SECRET = os.environ["PREFECT_API_AUTH_STRING"]


@pytest.mark.parametrize("path", ["/api/health", "/api/admin/settings", "/openapi.json", "/ui-settings", "/"])
@pytest.mark.parametrize("auth", [None, ("tests", "wrong"), ("tests", "é")])
def test_every_path_needs_the_secret(prefect_server, path, auth):
    assert (
        httpx.get(prefect_server.removesuffix("/api") + path, auth=auth, trust_env=False).status_code == 401
    )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://127.0.0.1:PORT"}, 200),
        ({"Host": "localhost:PORT", "Origin": "http://localhost:PORT"}, 200),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "rebound.invalid:PORT"}, 403),
        ({"Host": "rebound.invalid:PORT", "Origin": "http://rebound.invalid:PORT"}, 403),
    ],
)
def test_the_secret_does_not_admit_a_foreign_origin_or_host(prefect_server, headers, status):
    port = str(httpx.URL(prefect_server).port)
    headers = {name: value.replace("PORT", port) for name, value in headers.items()}
    answer = httpx.get(f"{prefect_server}/health", headers=headers, auth=basic(SECRET), trust_env=False)
    assert answer.status_code == status


@pytest.mark.parametrize("path", ["events/in", "events/out", "logs/out", "task_runs/subscriptions/scheduled"])
def test_so_for_websockets(prefect_server, path):
    port = httpx.URL(prefect_server).port

    def greet(token=SECRET, host="127.0.0.1", **options):
        with (
            socket.create_connection(("127.0.0.1", port)) as ours,
            connect(f"ws://{host}:{port}/api/{path}", sock=ours, subprotocols=["prefect"], **options) as talk,
        ):
            talk.send(json.dumps({"type": "auth", "token": token}))
            return json.loads(talk.recv())["type"]

    assert greet() == "auth_success"
    for token in (None, "tests:wrong"):
        with pytest.raises(ConnectionClosed):
            greet(token)
    for foreign in ({"host": "rebound.invalid"}, {"origin": "http://page.invalid"}):
        with pytest.raises(InvalidStatus, match="403"):
            greet(**foreign)
