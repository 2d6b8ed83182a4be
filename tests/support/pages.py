"""The product's own findings and page, without a flow."""

import html
import json
import re
from functools import lru_cache

from quakerate.findings.model import analyse
from quakerate.report.files import charts_of
from quakerate.report.page.render import page
from quakerate.report.results import results_tree
from support.schema import check_results


@lru_cache(maxsize=4)
def findings_of(sample):
    return analyse(sample)


def results_of(sample, *, history=None):
    """The tree of results.json, through strict JSON and the published schema."""
    findings = analyse(sample, history=history) if history else findings_of(sample)
    results = json.loads(json.dumps(results_tree(findings), allow_nan=False))
    check_results(results)
    return results


def page_html(sample, *sections, history=None):
    """With the charts of the named sections, or of all."""
    findings = analyse(sample, history=history) if history else findings_of(sample)

    def charts(name):
        return charts_of(findings, name) if name in sections or not sections else {}

    return page(results_tree(findings), charts, runtime="", downloads={})


def visible_text(markup):
    """What a reader sees, on one line, with ∎ for each formula."""
    markup = re.sub(r"<math\b.*?</math>", "∎", markup, flags=re.DOTALL)
    markup = re.sub(r"<(script|style|nav|noscript)\b.*?</\1>", " ", markup, flags=re.DOTALL)
    markup = re.sub(r"</?(a|cite|code|strong|em|span)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def page_text(sample, *sections, history=None):
    """Of the named sections, or of the whole page."""
    markup = page_html(sample, *sections, history=history)
    parts = (re.search(rf'<section id="{name}".*?</section>', markup, re.DOTALL)[0] for name in sections)
    return visible_text("".join(parts) or markup)
