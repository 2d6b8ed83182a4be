"""Imports point one way, and each library that is not for statistics stays in its own place."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
# Each may import only those after it. Modules that are not named here come last.
LAYERS = (
    "__main__ flows tasks api notebook alerts report findings seismicity inference sample options site study "
    "catalog"
)
# Where each may be imported.
HOMES = {
    "prefect": ("flows/", "tasks/"),
    "prefect.server": ("flows/server/",),
    "jinja2": ("report/page/",),
    "requests": ("catalog/usgs/",),
}


def imports():
    for folder in ("quakerate", "flows", "tasks"):
        for path in (ROOT / folder).rglob("*.py"):
            name = path.relative_to(ROOT).as_posix().removeprefix("quakerate/")
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from ((name, each.name) for each in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield from ((name, f"{node.module}.{each.name}") for each in node.names)


def rank(top):
    layers = LAYERS.split()
    return layers.index(top) if top in layers else len(layers)


def test_imports_point_one_way():
    own = [(name, target) for name, target in imports() if target.startswith("quakerate.")]
    assert len(own) > 500
    upward = [
        (name, target)
        for name, target in own
        if name != "__init__.py" and rank(target.split(".")[1]) < rank(name.split("/")[0].removesuffix(".py"))
    ]
    assert upward == []


@pytest.mark.parametrize("library", HOMES)
def test_a_library_stays_in_its_place(library):
    users = {name for name, target in imports() if f"{target}.".startswith(f"{library}.")}
    assert users and [name for name in users if not name.startswith(HOMES[library])] == []
