import shutil
import subprocess
import sys
from pathlib import Path

from support.reports import Report, run_command

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("quakerate", "flows", "tasks", "templates", "data")


def test_a_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    source, site, elsewhere = tmp_path / "source", tmp_path / "site", tmp_path / "elsewhere"
    for name in PACKAGES:
        shutil.copytree(
            ROOT / name, source / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        Path("quakerate", path.relative_to(source / "quakerate" if name == "quakerate" else source))
        for name in PACKAGES
        for path in (source / name).rglob("*")
        if path.is_file()
    }
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    assert {path.relative_to(site) for path in (site / "quakerate").rglob("*") if path.is_file()} == expected

    # Marked, to show that this copy ran and not the checkout's.
    with (site / "quakerate" / "__init__.py").open("a") as file:
        file.write('__version__ = "from the wheel"\n')
    elsewhere.mkdir()
    assert run_command("report", cwd=elsewhere, env={"PYTHONPATH": str(site)}).returncode == 0
    results = Report(elsewhere / "report").results
    assert (results["run"]["version"], results["sample"]["n_events"]) == ("from the wheel", 139)
