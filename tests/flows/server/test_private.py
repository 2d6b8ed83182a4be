import httpx
import pytest

from quakerate.errors import QuakerateError
from quakerate.flows.server import private
from quakerate.flows.server.private import PrivateServer
from support.servers import api, basic


def test_the_users_secret_block_is_not_there_to_be_read(users_server, configured, monkeypatch):
    kind = api(configured, "block_types/", {"name": "Token", "slug": "token"})
    fields = {"title": "Token", "type": "object", "properties": {}, "secret_fields": ["value"]}
    schema = api(configured, "block_schemas/", {"block_type_id": kind["id"], "fields": fields})
    block = {"name": "mine", "data": {"value": "hush"}, "block_type_id": kind["id"]}
    api(configured, "block_documents/", block | {"block_schema_id": schema["id"]})
    path, asked = "block_documents/filter", {"include_secrets": True}
    assert api(configured, path, asked)[0]["data"] == {"value": "hush"}

    monkeypatch.setenv("PREFECT_HOME", str(users_server.history))
    with PrivateServer() as server:
        for auth in (None, basic(server.secret)):
            foreign = {"Origin": "http://page.invalid"}
            answer = httpx.post(
                f"{server.url()}/{path}", json=asked, headers=foreign, auth=auth, trust_env=False
            )
            assert answer.status_code == 403
            assert "access-control-allow-origin" not in answer.headers
        assert api(server.url(), path, asked, secret=server.secret) == []


def test_a_start_that_takes_too_long_is_ended(monkeypatch):
    monkeypatch.setattr(private, "START_SECONDS", 0)
    with PrivateServer() as server, pytest.raises(QuakerateError, match="took over 0 s"):
        server.url()


def test_a_damaged_history_is_named(tmp_path):
    (tmp_path / "prefect.db").write_text("not SQLite" * 100)
    with PrivateServer(tmp_path) as server, pytest.raises(QuakerateError, match="not a database") as failure:
        server.url()
    assert str(tmp_path) in str(failure.value)
