"""A Prefect server that is quakerate's alone: it has a database and a secret of its own."""

import secrets
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from quakerate.errors import QuakerateError
from quakerate.flows.server.children import start_child

START_SECONDS = 180
STOP_SECONDS = 10


class PrivateServer:
    """Starts in a child process on entering, without importing Prefect; `url` waits until it is ready.

    With no `history` folder its database is in memory. With one it also has the scheduler and the web UI.
    """

    def __init__(self, history: Path | None = None, *, port: int = 0, secret: str | None = None) -> None:
        self.history, self._port = history, port
        self.secret = secret or f"quakerate:{secrets.token_urlsafe(24)}"

    def __enter__(self) -> Self:
        self._url = ""
        self._child = start_child(
            "quakerate.flows.server.process",
            "whole" if self.history else "throw-away",
            str(self._port),
            settings={"PREFECT_SERVER_API_AUTH_STRING": self.secret},
            # A throw-away server writes nothing, so any folder without settings files will do.
            home=self.history or Path(__file__).parent,
        )
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def url(self) -> str:
        if not self._url:
            assert self._child.stdout is not None
            deadline = threading.Timer(START_SECONDS, self._child.kill)
            deadline.daemon = True
            deadline.start()
            answer = self._child.stdout.readline().strip()
            deadline.cancel()
            if not answer.startswith("http://"):
                cause = answer or f"it was killed, or took over {START_SECONDS} s"
                advice = f" Its history is in {self.history}, which you may delete." if self.history else ""
                raise QuakerateError(f"Prefect's local server did not start: {cause}.{advice}")
            self._url = answer
        return self._url

    def revive(self) -> None:
        if self._child.poll() is not None:
            self.__enter__().url()

    def stop(self) -> None:
        if self.history and self._url:
            with suppress(subprocess.TimeoutExpired):
                self._child.communicate(timeout=STOP_SECONDS)
        with self._child:
            self._child.kill()
