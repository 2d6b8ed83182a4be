"""The examples in the docs run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from scipy.ndimage import minimum_filter1d

from quakerate import Study, api
from quakerate.options import flag, load_study
from support.reports import run_command

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), flags=re.DOTALL | re.MULTILINE
    )


def marks(path):
    """The share of the plot's ink in each cell of a grid. The words above and below may change and reflow."""
    ink = ImageOps.invert(Image.open(path).convert("L"))
    # Rules and frames run unbroken across a third of the picture, and no line of text does.
    rows = np.flatnonzero(minimum_filter1d(np.asarray(ink), ink.width // 3).any(axis=1)).tolist()
    plot = ink.crop((0, rows[0], ink.width, rows[-1] + 1)).convert("F")
    cells = np.asarray(plot.resize((16, 16), Image.Resampling.BILINEAR))
    return cells / cells.sum()


def test_the_python_examples_run_and_only_the_flow_imports_prefect(tmp_path, monkeypatch):
    *library, flow = blocks("docs/python.md", "python")
    check = "import sys; assert not {!r} & set(sys.modules)".format
    # Only figures and the page need Jinja, so the other examples go first.
    drawing = [code for code in library if re.search(r"qr\.(figures|write_report)", code)]
    plain = [code for code in library if code not in drawing]
    program = [*plain, check({"prefect", "jinja2"}), *drawing, check({"prefect"}), flow]
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    subprocess.run([sys.executable, "-c", "\n".join(program)], cwd=tmp_path, check=True)
    assert (tmp_path / "report" / "index.html").exists()
    assert not list(tmp_path.glob("prefect/*.db"))


def test_the_tutorial_prints_what_it_shows_and_makes_its_pictures(tmp_path):
    program = "\n".join(blocks("docs/tutorial.md", "python"))
    printed = subprocess.check_output([sys.executable, "-Xutf8", "-c", program], cwd=tmp_path).decode()
    shown = blocks("docs/tutorial.md", "text")
    assert shown and [text for text in shown if " ".join(text.split()) not in " ".join(printed.split())] == []
    made, kept = (sorted(folder.glob("*.png")) for folder in (tmp_path, ROOT / "docs" / "tutorial"))
    assert made and [path.name for path in made] == [path.name for path in kept]
    # Each picture must show the marks of its namesake, and of no other.
    differences = [[np.abs(marks(new) - marks(old)).sum() for old in kept] for new in made]
    assert np.array_equal(np.less(differences, 0.05), np.eye(len(made))), f"Save them again: {differences}"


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
