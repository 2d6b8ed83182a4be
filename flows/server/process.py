"""The process of a private server. It prints its URL, or why it could not start."""

import asyncio
import gc
import os
import socket
import sqlite3
import sys
from contextlib import AbstractContextManager, closing
from datetime import timedelta

from quakerate.flows.server.children import when_parent_ends

HISTORY = timedelta(days=30)
LOCK_SECONDS = 30
_IN_MEMORY = "file::memory:?cache=shared"

_WHOLE = {
    "PREFECT_SERVER_DATABASE_CONNECTION_URL": "sqlite+aiosqlite:///prefect.db",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD": f"P{HISTORY.days}D",
    "PREFECT_SERVER_UI_API_URL": "/api",
    # By default the UI is unpacked inside the installed package, which may be read-only.
    "PREFECT_SERVER_UI_STATIC_DIRECTORY": "ui",
}
_THROW_AWAY = {
    "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{_IN_MEMORY}&uri=true",
    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
}


def _database_in_memory() -> AbstractContextManager[object]:
    """It lasts while this connection is open. Making the tables directly saves seconds of migrations."""
    from prefect.server.database.orm_models import Base
    from sqlalchemy import StaticPool, create_engine

    connection = sqlite3.connect(_IN_MEMORY, uri=True)
    engine = create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)
    for table in Base.metadata.tables.values():
        # Prefect declares some plain indexes twice, and one run needs none of them.
        table.indexes.difference_update([index for index in table.indexes if not index.unique])
    Base.metadata.create_all(engine, checkfirst=False)
    return closing(connection)


async def _serve(port: int, *, is_whole: bool) -> None:
    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app

    from quakerate.flows.server.guard import guarded

    # The server of a killed `serve` may still be closing the database.
    with FileLock("server.lock", timeout=LOCK_SECONDS) if is_whole else _database_in_memory():
        app = create_app(ephemeral=not is_whole)
        async with app.router.lifespan_context(app):
            listener = socket.create_server(("127.0.0.1", port))
            # asyncio sets this only on sockets that it made. Without it each answer waits 40 ms for an ACK.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            port = listener.getsockname()[1]
            secret = os.environ["PREFECT_SERVER_API_AUTH_STRING"]
            guard = guarded(app, port=port, secret=secret, has_ui=is_whole)
            server = uvicorn.Server(
                uvicorn.Config(guard, lifespan="off", access_log=False, timeout_graceful_shutdown=2)
            )
            gc.freeze()
            gc.enable()
            when_parent_ends(lambda: setattr(server, "should_exit", True))
            print(f"http://127.0.0.1:{port}/api", flush=True)
            await server.serve([listener])


def main() -> None:
    gc.disable()  # until started: imports make millions of objects and almost no garbage
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Prefect's logs are not for the command's terminal
    os.umask(0o077)
    is_whole = sys.argv[1] == "whole"
    os.environ.update(_WHOLE if is_whole else _THROW_AWAY, PREFECT_API_BLOCKS_REGISTER_ON_START="false")
    try:
        asyncio.run(_serve(int(sys.argv[2]), is_whole=is_whole))
    except Exception as error:
        print(str(error).partition("\n")[0].rstrip("."), flush=True)
    finally:
        os._exit(0)  # tearing down Prefect's modules takes half a second


if __name__ == "__main__":
    main()
