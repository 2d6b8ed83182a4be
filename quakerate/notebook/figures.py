"""The report's figures, to list, show and save."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NoReturn

from quakerate.atomic import write_atomically
from quakerate.errors import InputError
from quakerate.findings.model import Findings
from quakerate.notebook.display import describe, source_of
from quakerate.notebook.drawing import WIDTH, draw
from quakerate.notebook.reports import findings_of
from quakerate.report.charts.layers import Chart
from quakerate.report.results import results_tree
from quakerate.sample.model import Sample
from quakerate.study import at_home


@dataclass(frozen=True, eq=False)
class Figure:
    """A figure that stands alone. Jupyter shows it; `dataclasses.replace` gives it other words."""

    title: str
    subtitle: str
    panels: tuple[Chart, ...]
    columns: int
    # The caption, the study's notices and the source.
    notes: tuple[str, ...]

    def save(self, path: str | Path, *, scale: float = 2) -> Path:
        """As PNG, SVG or PDF, by the name's ending. A PNG is 720 pixels wide, times `scale`."""
        import vl_convert

        file = at_home(path)
        formats = {
            ".png": lambda: vl_convert.svg_to_png(self.svg, scale=scale),
            ".svg": lambda: self.svg.encode(),
            ".pdf": lambda: vl_convert.svg_to_pdf(self.svg),
        }
        if file.suffix.lower() not in formats:
            raise InputError(f"The name {file.name!r} must end in .png, .svg or .pdf.")
        if not 0.1 <= scale <= 20:
            raise InputError(f"scale must be from 0.1 to 20; got {scale}.")
        try:
            write_atomically(file, formats[file.suffix.lower()]())
        except OSError as error:
            raise InputError(f"Cannot write {file}: {error.strerror}.") from error
        return file

    @cached_property
    def svg(self) -> str:
        return draw(self.title, self.subtitle, self.panels, self.columns, self.notes)

    def __repr__(self) -> str:
        return f"<Figure {self.title!r}>"

    def _repr_png_(self) -> tuple[bytes, dict[str, object]]:
        """A picture needs no script, so it shows offline and in a saved notebook."""
        import vl_convert

        return vl_convert.svg_to_png(self.svg, scale=2), {"width": WIDTH, "alt": self.title}


class Figures(dict[str, Figure]):
    def __missing__(self, name: str) -> NoReturn:
        near = ", ".join(get_close_matches(str(name), self, cutoff=0.3))
        raise KeyError(f"This report has no figure {name!r}." + (f" The nearest are {near}." if near else ""))

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        return "\n".join(f"{name:{width}}  {figure.title}" for name, figure in self.items())


def figures(findings: Findings | Sample) -> Figures:
    """Every figure of the report, in its order, by names such as "data.map"."""
    # The templates have the figures' words, and say which charts are panels of one. They need Jinja.
    from quakerate.report.files import charts_of
    from quakerate.report.page.render import Contents, page

    found, contents = findings_of(findings), Contents()
    charts, sample = cache(partial(charts_of, found)), found.analysed
    page(results_tree(found), charts, runtime="", downloads={}, contents=contents)
    closing = (
        *(notice.text.replace("`", "") for notice in found.notices),
        f"Source: {source_of(sample.catalog)}. Drawn by quakerate.",
    )
    named = Figures()
    for each in contents.figures:
        panels = tuple(charts(each.section)[name] for name in each.charts)
        remarks = dict.fromkeys(panel.remark for panel in panels)
        caption = " ".join(filter(None, (each.caption, *remarks, contents.caveats.get(each.section))))
        named[f"{each.section}.{each.charts[0]}"] = Figure(
            each.alt.removesuffix("."), describe(sample), panels, each.columns, (caption, *closing)
        )
    return named
