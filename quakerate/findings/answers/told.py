"""What each question's file gives: a sentence to quote, a few that explain it, and where to check it."""

from dataclasses import dataclass
from datetime import datetime

from quakerate.findings.wiring import Results

CANNOT_TELL = "These data cannot tell."


@dataclass(frozen=True)
class Told:
    claim: str
    details: str
    # The id of the figure on the page that the claim quotes, and the words of the link to it.
    target: str
    link: str
    # The part of the claim to set in bold. Empty for all of it.
    bold: str = ""


def place(r: Results) -> str:
    """To follow "in". California's state line leaves out faults that its people feel."""
    if r.study.region != "california" or not r.run.coverage.box:
        return r.study.area
    return f"{r.study.area} (offshore left out)".replace(") (", "; ")


def month(time: datetime) -> str:
    return f"{time:%B} {time.year}"
