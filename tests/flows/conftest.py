import gc
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from prefect.settings import temporary_settings

from quakerate.flows.cli import main
from quakerate.flows.server.private import PrivateServer
from support.mirror import scattered
from support.standin import StandIn


@pytest.fixture
def service():
    with StandIn(scattered(12)) as standin:
        yield standin


@pytest.fixture
def call(prefect_server, tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in `tmp_path`, which saves its imports and its server."""

    def call(*arguments, url=prefect_server):
        handler, status = signal.getsignal(signal.SIGTERM), 0
        with monkeypatch.context() as patch, temporary_settings({"api.url": url}):
            patch.chdir(tmp_path)
            patch.setattr(os, "environ", os.environ | {"PREFECT_API_URL": url})
            patch.setattr(sys, "argv", ["quakerate", *map(str, arguments)])
            try:
                main()
            except SystemExit as end:
                status = end.code
            finally:
                signal.signal(signal.SIGTERM, handler)
                gc.enable()
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def migrated_database(users_server):
    """An empty one. Making it takes a server seconds."""
    return users_server.history / "empty.db"


@pytest.fixture(scope="session")
def users_server(tmp_path_factory):
    """Stands for a whole server that the user runs, with its database in their Prefect home."""
    secret = os.environ["PREFECT_API_AUTH_STRING"]
    with PrivateServer(tmp_path_factory.mktemp("prefect"), secret=secret) as server:
        server.url()
        with closing(sqlite3.connect(server.history / "prefect.db")) as database:
            database.execute("VACUUM INTO ?", [str(server.history / "empty.db")])
        # Its services poll without rest, so it is woken only for the tests that use it.
        server._child.send_signal(signal.SIGSTOP)
        yield server
        server._child.kill()


@pytest.fixture
def configured(users_server):
    users_server._child.send_signal(signal.SIGCONT)
    yield users_server.url()
    users_server._child.send_signal(signal.SIGSTOP)


@pytest.fixture
def users_settings(tmp_path):
    """The environment of a user whose every kind of setting leads to a database of theirs, in `theirs`.

    It is at the first of Prefect's migrations, so that any server that opened it would change it.
    """
    (home := tmp_path / "theirs").mkdir()
    with closing(sqlite3.connect(home / "prefect.db")) as database, database:
        database.execute("CREATE TABLE alembic_version AS SELECT '25f4b90a7a42' AS version_num")
    url = f"sqlite+aiosqlite:///{home}/prefect.db"
    (home / "profiles.toml").write_text(
        f'active = "a"\n[profiles.a]\nPREFECT_API_DATABASE_CONNECTION_URL = "{url}"\n'
        'PREFECT_SERVER_API_BASE_PATH = "/profile"\nPREFECT_API_KEY = "their-key"\n'
        'PREFECT_DEFAULT_RESULT_STORAGE_BLOCK = "local-file-system/theirs"'
    )
    (tmp_path / ".env").write_text(
        f"PREFECT_API_DATABASE_CONNECTION_URL={url}\nPREFECT_SERVER_API_BASE_PATH=/env"
    )
    for name, table in (("prefect.toml", "server"), ("pyproject.toml", "tool.prefect.server")):
        (tmp_path / name).write_text(
            f'[{table}]\napi.base_path = "/toml"\nmemo_store_path = "{home}/memo.toml"\n'
            f'database = {{driver = "sqlite+aiosqlite", name = "{home}/prefect.db"}}'
        )
    return {
        "PREFECT_HOME": str(home),
        "PREFECT_PROFILES_PATH": str(home / "profiles.toml"),
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": url,
        "prefect_server_api_base_path": "/lower-case",
        "PREFECT_SERVER_API_AUTH_STRING": "their:password",
        "PREFECT_API_AUTH_STRING": "their:password",
        "PREFECT_CLIENT_CUSTOM_HEADERS": '{"Authorization": "Bearer theirs"}',
    }
