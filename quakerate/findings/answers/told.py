"""What each question's file gives: a sentence to quote, a few that explain it, and where to check it."""

from dataclasses import dataclass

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
