"""The private server of `serve`, whose history and password are in a folder that only its owner can open."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quakerate.errors import InputError, QuakerateError
from quakerate.flows.server.private import PrivateServer

PASSWORD_FILE = "password"
# A first start unpacks 12 MB of UI, and migrates a new database.
ROOM_MB = 20


@contextmanager
def server_with_history(folder: Path, port: int) -> Iterator[PrivateServer]:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(
            f"--port {port}: {os.strerror(error.errno or 0)}. Give another port or, if that is a Prefect "
            f"server of yours, set PREFECT_API_URL=http://127.0.0.1:{port}/api."
        ) from error
    server = PrivateServer(folder, port=port)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        if shortage := lack_of_room(folder):
            raise QuakerateError(shortage)
        (folder / PASSWORD_FILE).touch(mode=0o600)
        (folder / PASSWORD_FILE).write_text(server.secret)
    except OSError as error:
        raise QuakerateError(
            f"Cannot keep the history of runs in {folder}: {error.strerror}. Give another --data-dir."
        ) from error
    with server:
        yield server


def lack_of_room(folder: Path) -> str | None:
    """On a full disk Prefect's server says only that it had an internal error."""
    if shutil.disk_usage(folder).free >= ROOM_MB * 1e6:
        return None
    return f"The disk of {folder} is full. Free {ROOM_MB} MB there, or give another --data-dir."
