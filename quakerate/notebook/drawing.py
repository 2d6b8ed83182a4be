"""One SVG from a figure's charts, with the words, legend and colours that the page keeps outside them."""

import json
import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import chain
from textwrap import wrap

from quakerate.notebook.display import printable
from quakerate.report.charts.axes import Spec
from quakerate.report.charts.layers import Chart, LegendEntry

WIDTH = 720
MARGIN = 14
INNER = WIDTH - 2 * MARGIN
# vl-convert ships the first, and the others have its widths.
FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
# A generous mean width of a letter, as a share of the font's size.
LETTER = 0.52

# Keeps a label legible over dots and coasts.
_HALO = "<style>.role-mark text { paint-order: stroke; stroke: #fffb; stroke-width: 3px; }</style>"
_STATIC = files("quakerate.templates") / "static"


def draw(title: str, subtitle: str, panels: Sequence[Chart], columns: int, notes: Sequence[str]) -> str:
    sheet = _Sheet()
    sheet.y = sheet.write(title, size=15, bold=True)
    sheet.y = sheet.write(subtitle, colour="soft") + 6
    sheet.legend(list(dict.fromkeys(chain.from_iterable(panel.legend for panel in panels))))
    columns = min(columns, len(panels))
    for first in range(0, len(panels), columns):
        sheet.row(panels[first : first + columns], INNER // columns)
    for note in notes:
        sheet.y = sheet.write(note, size=11, colour="soft") + 3
    size = f'width="{WIDTH}" height="{round(sheet.y + MARGIN)}"'
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {round(sheet.y + MARGIN)}" '
        f'font-family="{FONT}"><rect {size} fill="var(--paper)"/>{_HALO}{"".join(sheet.parts)}</svg>'
    )
    # The style sheet's first value for each is the light theme's.
    palette = dict(reversed(re.findall(r"(--\w+): (#\w+)", (_STATIC / "report.css").read_text("utf-8"))))
    return re.sub(
        r"var\((--\w+)\)", lambda found: (palette | {"--paper": "#fff"}).get(found[1], found[0]), svg
    )


class _Sheet:
    """Filled from the top down; `y` is where the free space begins."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.y = MARGIN / 2

    def write(
        self,
        text: str,
        x: float = MARGIN,
        width: int = INNER,
        *,
        size: int = 12,
        colour: str = "ink",
        bold: bool = False,
    ) -> float:
        """Returns where the text ends."""
        y, style = self.y, f'font-size="{size}" font-weight="{700 if bold else 400}" fill="var(--{colour})"'
        for line in wrap(printable(text), int(width / size / (LETTER + 0.03 * bold))):
            y += 1.35 * size
            self.parts.append(f'<text x="{x:g}" y="{y - 0.3 * size:g}" {style}>{escape(line)}</text>')
        return y

    def legend(self, entries: Sequence[LegendEntry]) -> None:
        x: float = MARGIN
        for entry in entries:
            width = 36 + 12 * LETTER * len(entry.label)
            if x + width > WIDTH:
                x, self.y = MARGIN, self.y + 19
            self.parts.append(_swatch(entry, x, self.y + 8.5))
            self.write(entry.label, x + 24)
            x += width
        self.y += 22 if entries else 0

    def row(self, panels: Sequence[Chart], width: int) -> None:
        import vl_convert

        config = json.loads((_STATIC / "chart_theme.json").read_bytes()) | {"font": FONT}
        lefts = range(MARGIN, WIDTH, width)
        self.y = top = max(
            self.write(panel.title or "", x, width - 8, bold=True)
            for x, panel in zip(lefts, panels, strict=False)
        )
        for x, panel in zip(lefts, panels, strict=False):
            svg = vl_convert.vegalite_to_svg(_sized(panel.spec, width), config=config, allowed_base_urls=[])
            # Each chart numbers its clipping paths from 1.
            svg = re.sub(r'(id="|url\(#)clip', rf"\1clip{len(self.parts)}-", svg)
            wide, high = (float(re.findall(rf' {side}="([\d.]+)"', svg)[0]) for side in ("width", "height"))
            self.parts.append(f'<g transform="translate({x + (width - wide) / 2:g} {top:g})">{svg}</g>')
            self.y = max(self.y, top + high + 6)


def _sized(spec: Spec, width: int) -> Spec:
    """As charts.js does it."""
    padding = {"top": 6, "right": 8, "bottom": 2, "left": 2}
    if not (aspect := spec.get("usermeta", {}).get("aspect")):
        return spec | {"width": width, "autosize": {"type": "fit", "contains": "padding"}, "padding": padding}
    padding |= {"bottom": 24, "left": 50}
    inner = min(width - padding["left"] - padding["right"], spec["height"] / aspect)
    return spec | {"width": inner, "height": inner * aspect, "autosize": "none", "padding": padding}


def _swatch(entry: LegendEntry, x: float, y: float) -> str:
    if entry.swatch in ("dot", "ring"):
        fill, radius = entry.colour if entry.swatch == "dot" else "none", (entry.diameter or 7) / 2
        return f'<circle cx="{x + 9:g}" cy="{y:g}" r="{radius:g}" stroke="{entry.colour}" fill="{fill}"/>'
    return (
        f'<path d="M{x:g} {y:g}h18" stroke="{entry.colour}" '
        f'stroke-width="{10 if entry.swatch in ("bar", "band") else 2}" '
        f'stroke-dasharray="{"5 3" if entry.swatch == "dashed" else "none"}" '
        f'opacity="{0.25 if entry.swatch == "band" else entry.opacity or 1}"/>'
    )
