"""The report's files."""

import json
from functools import partial
from importlib import import_module
from importlib.util import find_spec

from quakerate.findings.model import Findings
from quakerate.report.charts.layers import Chart
from quakerate.report.charts.local_time import in_zone
from quakerate.report.csep import csep_files
from quakerate.report.export import chart_csv, events_csv
from quakerate.report.page.render import card, page
from quakerate.report.page.runtime import chart_runtime
from quakerate.report.results import results_tree


def render(findings: Findings) -> dict[str, bytes]:
    results = results_tree(findings)
    downloads = {
        "events.csv": events_csv(findings.analysed, findings.declustering),
        "results.json": json.dumps(results, indent=1, allow_nan=False).encode() + b"\n",
    }
    html = page(results, partial(charts_of, findings), runtime=chart_runtime(), downloads=downloads)
    # A file's name need not be valid text.
    pages = {"index.html": html.encode(errors="replace"), "card.html": card(results).encode(errors="replace")}
    forecasts = csep_files(findings) if findings.analysed.study.csep else {}
    return downloads | pages | {"chart.csv": chart_csv(findings)} | forecasts


def charts_of(findings: Findings, section: str) -> dict[str, Chart]:
    module = f"quakerate.report.charts.sections.{section}"
    charts = import_module(module).charts(findings) if find_spec(module) else {}
    return {name: in_zone(chart, findings.study.timezone) for name, chart in charts.items()}
