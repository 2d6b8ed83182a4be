"""Filling the templates."""

import base64
import gzip
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from inspect import getmembers, isfunction
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from quakerate.core import DAYS_PER_YEAR
from quakerate.findings import wording
from quakerate.findings.answers.compose import QUESTIONS
from quakerate.report.charts.layers import Chart
from quakerate.report.page.typeset import Formulas
from quakerate.report.results import Tree

# A larger download is linked beside the page, not packed into it.
MAX_PACKED_BYTES = 4_000_000

_TEMPLATES = files("quakerate.templates")


class FigureEntry(NamedTuple):
    section: str
    charts: list[str]
    columns: int
    alt: str
    caption: str


@dataclass
class Contents:
    """What the sections announce as they are rendered, in reading order."""

    titles: dict[str, str] = field(default_factory=dict)
    figures: list[FigureEntry] = field(default_factory=list)
    # By section: what a figure must still say when it is taken off the page.
    caveats: dict[str, str] = field(default_factory=dict)

    def add_section(self, name: str, title: str) -> int:
        self.titles[name] = title
        return len(self.titles)

    def add_figure(self, section: str, charts: list[str], columns: int, alt: str, caption: Markup) -> int:
        # A hint is about the mouse, which means nothing off the page.
        words = Markup(re.sub(r'(?s)<span class="hint">.*?</span>', "", caption)).striptags()
        self.figures.append(FigureEntry(section, charts, columns, alt, words))
        return len(self.figures)

    def add_caveat(self, section: str, caveat: Markup) -> Markup:
        self.caveats[section] = caveat.striptags()
        return caveat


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
    jinja.filters |= dict(getmembers(wording, isfunction)) | {"chart_json": _chart_json}
    jinja.filters |= {
        say.__name__: _zoned(say) for say in (wording.date, wording.edge, wording.clock, wording.moment)
    }
    jinja.tests["unavailable"] = lambda result: isinstance(result, dict) and bool(result.get("needs"))
    jinja.globals |= {"YEAR": DAYS_PER_YEAR, "QUESTIONS": QUESTIONS}
    return jinja


def compile_templates() -> None:
    """Most of the cost of rendering, which a caller with time to spare can pay early."""
    jinja = environment()
    for name in jinja.list_templates(extensions=["html"]):
        jinja.get_template(name)


def page(
    results: Tree,
    charts: Callable[[str], Mapping[str, Chart]],
    *,
    runtime: str,
    downloads: Mapping[str, bytes],
    contents: Contents | None = None,
) -> str:
    """The whole of index.html. `runtime` is the script that draws the charts."""
    jinja, contents = environment(), contents or Contents()
    theme = f"const THEME = {asset('chart_theme.json').decode()};"

    return jinja.get_template("index.html").render(
        r=results,
        render=lambda name: section(results, name, charts(name), contents),
        contents=contents,
        style=Markup(asset("report.css").decode()),
        math_font=base64.b64encode(asset("math.woff2")).decode(),
        runtime=Markup(runtime),
        script=Markup(
            theme
            + "".join(
                asset(name).decode() for name in ("page.js", "zoom.js", "charts.js", "save.js", "places.js")
            )
        ),
        packed={name: _packed(data) for name, data in downloads.items() if len(data) <= MAX_PACKED_BYTES},
    )


def section(results: Tree, name: str, charts: Mapping[str, Chart], contents: Contents) -> Markup:
    jinja, context = environment(), {"r": results, "name": name, "charts": charts, "contents": contents}
    macros = vars(jinja.get_template("macros/parts.html").make_module(context))
    return Markup(jinja.get_template(f"sections/{name}.html").render(context | macros))


def card(results: Tree) -> str:
    """The whole of card.html."""
    style = Markup((asset("report.css") + asset("card.css")).decode())
    template = environment().get_template("card.html")
    return template.render(r=results, style=style, script=Markup(asset("card.js").decode()))


def _zoned(say: Callable[[str, str], str]) -> Callable[..., str]:
    """The filter words a time in the zone of the study `r`, unless it is given another."""

    @pass_context
    def in_zone(context: Context, time: str, zone: str = "") -> str:
        return say(time, zone or context["r"]["study"]["timezone"])

    return in_zone


def asset(name: str) -> bytes:
    return (_TEMPLATES / "static" / name).read_bytes()


def _packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=3, mtime=0)).decode()


def _chart_json(chart: Chart) -> Markup:
    text = json.dumps(chart.spec, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    # Nothing in a place name can then end the script element.
    return Markup(text.replace("<", "\\u003c"))
