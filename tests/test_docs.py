"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from quakerate import Study, api
from quakerate.options import flag, load_study
from support.reports import run_command

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), flags=re.DOTALL | re.MULTILINE
    )


def test_the_python_examples_run_and_only_the_flow_imports_prefect(tmp_path, prefect_server, monkeypatch):
    *library, flow = blocks("docs/python.md", "python")
    check = "import sys; assert not {'prefect', 'jinja2'} & set(sys.modules)"
    monkeypatch.setenv("PREFECT_API_URL", prefect_server)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    subprocess.run([sys.executable, "-c", "\n".join([*library, check, flow])], cwd=tmp_path, check=True)
    assert (tmp_path / "report" / "index.html").exists()


def test_the_usage_examples_run(tmp_path, prefect_server):
    for line in blocks("docs/usage.md", "sh")[0].splitlines():
        done = run_command(*shlex.split(line)[1:], cwd=tmp_path, env={"PREFECT_API_URL": prefect_server})
        assert done.returncode == 0, done.stderr
    (tmp_path / "study.toml").write_text(blocks("docs/usage.md", "toml")[0])
    assert load_study({}, tmp_path / "study.toml").out == tmp_path / "bay-area"


def test_every_option_and_public_name_is_documented():
    usage, python = ((ROOT / "docs" / name).read_text("utf-8") for name in ("usage.md", "python.md"))
    assert [name for name in Study.model_fields if f"`{flag(name)}" not in usage] == []
    assert [name for name in api.__all__ if not re.search(rf"[`.]{name}\b", python)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
