"""Receivers of alerts, over HTTP and SMTP on loopback. Each address holds `SECRET`."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.controller import Controller

from support.servers import free_port

SECRET = "hush7hush"


@contextmanager
def webhook():
    """Set its `status` to refuse messages, or to None to leave them unanswered."""
    hook, stopping = SimpleNamespace(messages=[], status=200), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if hook.status is None:
                stopping.wait()
                return
            if hook.status == 200:
                hook.messages.append(body)
            self.send_response_only(hook.status)
            self.end_headers()
            self.wfile.write(f"No such hook: {self.path}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hook.address = f"json://desk:{SECRET}@127.0.0.1:{server.server_port}/{SECRET}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield hook
        finally:
            stopping.set()
            server.shutdown()


@contextmanager
def mailbox():
    box = SimpleNamespace(messages=[])

    async def receive(server, session, envelope):
        box.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=receive), "127.0.0.1", free_port(), server_hostname="box")
    box.address = f"mailto://127.0.0.1:{server.port}?from=quakes@desk.invalid&to={SECRET}@desk.invalid"
    server.start()
    try:
        yield box
    finally:
        server.stop()
