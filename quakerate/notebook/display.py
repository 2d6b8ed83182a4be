"""How results show in a terminal and in Jupyter.

The methods are attached from here, to every dataclass, so that a new result needs no base class.
"""

import inspect
import sys
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from html import escape
from textwrap import fill, indent

import numpy as np
import pandas as pd

from quakerate.catalog.model import Catalog
from quakerate.findings import wording as say
from quakerate.findings.magnitudes import TICK
from quakerate.findings.model import Findings
from quakerate.findings.unavailable import Unavailable
from quakerate.sample.model import Sample

WIDTH = 100
MOST_ITEMS = 12
# `[class]` is there to outrank Jupyter's own rule.
_STYLE = (
    "<style>div.quakerate table {margin: 0} "
    "div.quakerate[class] table :is(th, td) {text-align: left; vertical-align: top}</style>"
)

Rows = list[tuple[str, object]]


def attach_displays() -> None:
    """To the dataclasses of quakerate's loaded modules, but for any that has written its own `__repr__`."""
    for name, module in list(sys.modules.items()):
        for kind in vars(module).values() if name.startswith("quakerate.") else ():
            ours = isinstance(kind, type) and is_dataclass(kind) and kind.__module__ == name
            if ours and inspect.getfile(kind.__repr__) != module.__file__:
                kind.__repr__, kind._repr_html_ = as_text, as_html


def as_text(value: object) -> str:
    if not (summary := _summary(value)):
        return _expanded(value, levels=2)
    heading, sentences = summary
    lines = [heading, *(f"{label} {text}" for label, text in sentences)]
    lines.append("Fields: " + ", ".join(name for name, _ in _parts(value)))
    return "\n".join(fill(printable(line), WIDTH, subsequent_indent="    ") for line in lines)


def as_html(value: object) -> str:
    if summary := _summary(value):
        heading, sentences = summary
        body = f"<p><b>{_html(heading)}</b></p>"
        body += "".join(f"<p><b>{_html(label)}</b> {_html(text)}</p>" for label, text in sentences)
        body += f"<details><summary>Fields</summary>{_table(value, levels=2)}</details>"
    elif len(line := _line(value)) <= WIDTH:
        body = f"<code>{_html(line)}</code>"
    else:
        body = f"<b>{type(value).__name__}</b>{_table(value, levels=2)}"
    # Jupyter would typeset whatever lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore quakerate">{_STYLE}{body}</div>'


def describe(sample: Sample) -> str:
    first, last = (
        say.edge(time, sample.timezone) for time in (sample.window.start, sample.window.end - TICK)
    )
    return (
        f"{say.plural(len(sample.events), 'earthquake')} of magnitude {say.plain(sample.min_magnitude)} or "
        f"more in {sample.area}, {first} to {last}"
    )


def source_of(catalog: Catalog) -> str:
    if catalog.kind == "files":
        first, *others = catalog.origins
        return first.name + (f" and {say.plural(len(others), 'other file')}" if others else "")
    fetched = catalog.retrieved_at
    return "the USGS catalog" + (f", as of {say.date(fetched, 'UTC')}" if fetched else "")


def printable(text: str) -> str:
    """A file's name or a place could hold a terminal's control codes."""
    return "".join(each if each.isprintable() or each == "\u00a0" else repr(each)[1:-1] for each in text)


def _summary(value: object) -> tuple[str, list[tuple[str, str]]] | None:
    """A heading and labelled sentences, for what is better told than listed."""
    match value:
        case Findings():
            told = [(label if label[-1] == "?" else f"{label}:", text) for label, text in value.summary()]
            return f"Findings on {describe(value.analysed)}", told
        case Sample():
            heading, notices = f"Sample of {describe(value)}", (*value.adjustments, *value.warnings)
        case Catalog():
            period, notices = value.coverage.period, value.warnings
            heading = f"Catalog of {say.plural(len(value.events), 'event')} from {source_of(value)}, "
            heading += f"{say.date(period.start, 'UTC')} to {say.date(period.end - TICK, 'UTC')}"
            heading += f" ({value.subset})" if value.subset else ""
        case _:
            return None
    return heading, [("Note:", notice.text) for notice in notices]


def _parts(value: object) -> Rows:
    if is_dataclass(value):
        return [(field.name, getattr(value, field.name)) for field in fields(value) if field.repr]
    if isinstance(value, Mapping):
        rows: Rows = [(_line(key), item) for key, item in value.items()]
    else:
        rows = [("", item) for item in value] if isinstance(value, tuple | list) else []
    return rows if len(rows) <= 2 * MOST_ITEMS else [*rows[:MOST_ITEMS], ("", _More(len(rows) - MOST_ITEMS))]


class _More(int):
    def __repr__(self) -> str:
        return f"<{self:,} more>"


def _enclosed(value: object, items: list[str], between: str = ", ", edge: str = "") -> str:
    start, end = (f"{type(value).__name__}(", ")") if is_dataclass(value) else _brackets(value)
    inside = between.join(items)
    return f"{start}{edge}{indent(inside, '    ') if edge else inside}{edge}{end}"


def _brackets(value: object) -> tuple[str, str]:
    return ("{", "}") if isinstance(value, Mapping) else ("[", "]")


def _named(parent: object, name: str, text: str) -> str:
    return f"{name}{'=' if is_dataclass(parent) else ': '}{text}" if name else text


def _line(value: object) -> str:
    match value:
        case Findings() | Sample() | Catalog():
            return f"<{type(value).__name__}>"
        case pd.DataFrame():
            return f"<DataFrame of {say.plural(len(value), 'row')}>"
        case np.ndarray() | pd.Index() | pd.Series():
            return f"<{' × '.join(f'{size:,}' for size in value.shape)} values>"
        case np.generic():
            return _line(value.item())
        case float():
            return f"{value:.6g}"
        case datetime():
            return value.isoformat(timespec="seconds").replace("+00:00", "Z")
        case _ if parts := _parts(value):
            return _enclosed(value, [_named(value, name, _line(item)) for name, item in parts])
    text = repr(value)
    return text if isinstance(value, str) or len(text) <= WIDTH else f"<{type(value).__name__}>"


def _is_short(value: object, width: int) -> bool:
    return not _parts(value) or type(value) is Unavailable or len(_line(value)) <= width


def _folded(value: object) -> str:
    return _enclosed(value, ["…" if is_dataclass(value) else say.plural(len(value), "item")])  # type: ignore[arg-type]


def _expanded(value: object, levels: int, width: int = WIDTH) -> str:
    if _is_short(value, width):
        return _line(value)
    if not levels or (levels == 1 and isinstance(value, tuple | list)):
        return _folded(value)
    items = [
        _named(value, name, _expanded(item, levels - 1, WIDTH - 10 - len(name)))
        for name, item in _parts(value)
    ]
    return _enclosed(value, items, between=",\n", edge="\n")


def _table(value: object, levels: int) -> str:
    rows = ""
    for place, (name, item) in enumerate(_parts(value)):
        if _is_short(item, WIDTH):
            cell = _html(_line(item))
        elif not levels:
            cell = _html(_folded(item))
        else:
            cell = f"<details><summary>{_html(_folded(item))}</summary>{_table(item, levels - 1)}</details>"
        rows += f"<tr><th>{_html(name or str(place))}</th><td>{cell}</td></tr>"
    return f"<table>{rows}</table>"


def _html(text: str) -> str:
    return escape(printable(text), quote=False)
