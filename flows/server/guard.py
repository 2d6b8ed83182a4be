"""Who may call a private server. Any account on the machine, and any web page, can reach loopback."""

import base64
import hmac

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


def guarded(app: ASGIApp, *, port: int, secret: str, has_ui: bool) -> ASGIApp:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
    password = b"Basic " + base64.b64encode(secret.encode())

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host")
        is_foreign = host not in hosts or headers.get("origin") not in (None, f"http://{host}")
        # The UI's static files hold no data, and are what asks for the password.
        is_login = has_ui and scope["path"].split("/")[1:2] in ([""], ["ui-settings"], ["v2"])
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
