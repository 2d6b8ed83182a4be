"""Rendering sections without a flow. Call a task's function as `some_section.fn(sample)`."""

import html
import json
import re

from quakerate.report.page.render import page
from quakerate.report.results import gather


def results_of(sample, *sections):
    """The tree of results.json, through strict JSON."""
    return json.loads(json.dumps(gather(sample, sections), allow_nan=False))


def page_html(sample, *sections, runtime=""):
    return page(results_of(sample, *sections), sections, runtime=runtime, downloads={})


def visible_text(markup):
    """What a reader sees, on one line, with ∎ for each formula."""
    markup = re.sub(r"<math\b.*?</math>", "∎", markup, flags=re.DOTALL)
    markup = re.sub(r"<(script|style|nav|noscript)\b.*?</\1>", " ", markup, flags=re.DOTALL)
    markup = re.sub(r"</?(a|cite|code|strong|em|span)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def page_text(sample, *sections):
    return visible_text(page_html(sample, *sections))
