"""Filling the templates."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings.wording import FILTERS
from quakerate.report.charts.layers import Chart
from quakerate.report.page.typeset import Formulas
from quakerate.report.results import Tree
from quakerate.tasks.section import Section

# A larger download is linked beside the page, not packed into it.
MAX_PACKED_BYTES = 4_000_000

_TEMPLATES = files("quakerate.templates")


@dataclass
class Contents:
    """What the sections announce as they are rendered, in reading order."""

    titles: dict[str, str] = field(default_factory=dict)
    figures: int = 0

    def add_section(self, name: str, title: str) -> int:
        self.titles[name] = title
        return len(self.titles)

    def add_figure(self) -> int:
        self.figures += 1
        return self.figures


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("quakerate.templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=[Formulas],
    )
    jinja.filters |= FILTERS | {"chart_json": _chart_json}
    jinja.tests["unavailable"] = lambda result: isinstance(result, dict) and bool(result.get("needs"))
    jinja.globals["YEAR"] = DAYS_PER_YEAR
    return jinja


def compile_templates() -> None:
    """Most of the cost of rendering, which a caller with time to spare can pay early."""
    jinja = environment()
    for name in jinja.list_templates(extensions=["html"]):
        jinja.get_template(name)


def page(results: Tree, sections: Sequence[Section], *, runtime: str, downloads: Mapping[str, bytes]) -> str:
    """The whole of index.html. `runtime` is the script that draws the charts."""
    jinja, contents = environment(), Contents()
    by_name = {section.name: section for section in sections}

    def render(name: str) -> Markup:
        if name not in by_name:
            return Markup()
        context = {"r": results, "name": name, "charts": by_name.pop(name).charts, "contents": contents}
        macros = vars(jinja.get_template("macros/parts.html").make_module(context))
        return Markup(jinja.get_template(f"sections/{name}.html").render(context | macros))

    html = jinja.get_template("index.html").render(
        r=results,
        render=render,
        contents=contents,
        style=Markup(_asset("report.css").decode()),
        math_font=base64.b64encode(_asset("math.woff2")).decode(),
        runtime=Markup(runtime),
        script=Markup("".join(_asset(name).decode() for name in ("page.js", "zoom.js", "charts.js"))),
        packed={name: _packed(data) for name, data in downloads.items() if len(data) <= MAX_PACKED_BYTES},
    )
    if by_name:
        raise ValueError(f"templates/index.html has no place for {', '.join(by_name)}")
    return html


def headlines(results: Tree) -> dict[str, str]:
    """The first screen's answers as plain sentences, by question."""
    claims = vars(environment().get_template("claims.html").make_module({"r": results}))
    return {question: Markup(claims[macro]()).striptags() for macro, question in claims["questions"].items()}


def _asset(name: str) -> bytes:
    return (_TEMPLATES / "static" / name).read_bytes()


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=3, mtime=0)).decode()


def _chart_json(chart: Chart) -> Markup:
    text = json.dumps(chart.spec, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    # Nothing in a place name can then end the script element.
    return Markup(text.replace("<", "\\u003c"))
