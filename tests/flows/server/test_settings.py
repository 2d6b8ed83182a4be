import sys

import pytest

from support.servers import in_namespace, run

REPORT = [sys.executable, "-m", "quakerate", "report"]


def one_message(done):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("pyproject.toml", b"[project", "pyproject.toml, and cannot read it"),
        ("prefect.toml", b"api = ", "prefect.toml, and cannot read it"),
        (".env", "A=1".encode("utf-16"), ".env, and cannot read it"),
        (".env", b"no such 'line\nPREFECT_API_REQUEST_TIMEOUT=soon", "request_timeout"),
        ("pyproject.toml", b"tool = 1", "cannot load its settings"),
    ],
)
def test_a_malformed_settings_file(tmp_path, name, content, says):
    (tmp_path / name).write_bytes(content)
    assert says in one_message(run(REPORT, tmp_path)).lower()


def test_a_deleted_working_folder(tmp_path):
    (gone := tmp_path / "gone").mkdir()
    done = run(["sh", "-c", 'rmdir "$PWD" && exec "$@"', "sh", *REPORT], gone)
    assert "The working folder cannot be used: No such file" in one_message(done)


def test_an_unreadable_working_folder(tmp_path):
    done = run([*in_namespace(), "sh", "-c", 'chmod 0 . && exec "$@"', "sh", *REPORT], tmp_path)
    tmp_path.chmod(0o700)
    assert "The working folder cannot be used: Permission denied" in one_message(done)
