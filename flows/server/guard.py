"""Who may call a private server. Any account on the machine, and any web page, can reach loopback."""

import base64
import hmac
import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# What the UI fetches without the password, in order to ask for it. None of it holds any data.
_LOGIN = re.compile(r"/|/v2(/.*)?|/ui-settings|/api/health")


def guarded(app: ASGIApp, *, port: int, secret: str, has_ui: bool) -> ASGIApp:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
    password = b"Basic " + base64.b64encode(secret.encode())

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host")
        is_foreign = host not in hosts or headers.get("origin") not in (None, f"http://{host}")
        is_login = has_ui and _LOGIN.fullmatch(scope["path"])
        if scope["type"] == "websocket":
            # A socket gives the secret in its first message, which Prefect checks.
            answer = WebSocketClose() if is_foreign else app
        elif is_foreign:
            answer = PlainTextResponse("Forbidden", 403)
        elif is_login or hmac.compare_digest(headers.get("authorization", "").encode(), password):
            answer = app
        else:
            answer = PlainTextResponse("Unauthorized", 401)
        await answer(scope, receive, send)

    return guard
