"""Formulas in templates: \\( inline \\) and \\[ displayed \\] LaTeX becomes MathML as a template loads.

Only the templates' own source is typeset, never the data that fills them, so a formula takes no
variable but a {{ number }}. A displayed formula may wrap at each \\qquad.
"""

import re
from functools import cache
from xml.etree.ElementTree import Element, fromstring, tostring

from jinja2.ext import Extension
from latex2mathml.converter import convert

_FORMULA = re.compile(r"\\\((?P<inline>.+?)\\\)(?P<stop>[.,;:]?)|\\\[(?P<block>.+?)\\\]", re.DOTALL)
_NUMBER = re.compile(r"\{\{ .+? \}\}")
_STAND_IN = "987654321"

_MENDS = (
    (r' xmlns="[^"]+"', ""),
    # latex2mathml marks some operators as variables, which a browser sets without space around them.
    (r"<mi>&#x0007E;</mi>", "<mo>∼</mo>"),
    (r"<mi>(&#x000B1;|ln|log|exp)</mi>", r"<mo>\1</mo>"),
    (r"<mi>(&#x003(?:9.|A.);)</mi>", r'<mi mathvariant="normal">\1</mi>'),  # Greek capitals stand upright
    # The font's primes are raised already, and its circumflex is the accent that hugs a letter.
    (
        r"<msup>(<mi>[^<]+</mi>)<mi>(&#x0203[23];)</mi></msup>",
        r'<mrow>\1<mo lspace=".05em" rspace="0">\2</mo></mrow>',
    ),
    (r"<mo>&#x0005E;</mo>", '<mo stretchy="false">ˆ</mo>'),
    (
        r'<mover>(<mi>[^<]+</mi>)<mo stretchy="true">&#x000AF;',
        r'<mover accent="true">\1<mo stretchy="false">¯',
    ),
    (r"<mo>&#x0002A;</mo>", "<mo>∗</mo>"),
    # Browsers fit a root or a script to the ink of its base, which leaves it too low or too high.
    (r"<msqrt><mrow>(<mi>[^<]+</mi>)</mrow>", r'<msqrt><mpadded height=".72em">\1</mpadded>'),
    (r"<msub>(<m[io]>(?:log|[fgpqy])</m[io]>)", r'<msub><mpadded depth="0">\1</mpadded>'),
    (r'<(msup|msubsup)>(<mover accent="true">.+?</mover>)', r'<\1><mpadded height=".7em">\2</mpadded>'),
)
_SCRIPTED = ("msub", "msup", "msubsup", "munder", "munderover")
# After one of these a minus is a sign, and a function's name needs no space before it.
_OPENING = frozenset("=<>≤≥≈∼∝([,+−/")
_THIN = ".17em"


class Formulas(Extension):
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return _FORMULA.sub(_typeset, source)


def _typeset(match: re.Match[str]) -> str:
    numbers = iter(_NUMBER.findall(match[0]))
    latex = _NUMBER.sub(_STAND_IN, match["block"] or match["inline"])
    if match["block"]:
        pieces = "".join(_mathml(piece, "block") for piece in latex.split(r"\qquad"))
        markup = f'<div class="formula" role="group" aria-label="Formula" tabindex="0">{pieces}</div>'
    else:
        markup = _mathml(latex, "inline")
        if match["stop"]:  # else a line could start with it
            markup = f'<span class="unbroken">{markup}{match["stop"]}</span>'
    markup = re.sub(_STAND_IN, lambda _: next(numbers), markup)
    # Keeps the line numbers of template errors right. The plus keeps the line break that may follow.
    return markup + "{# " + "\n" * match[0].count("\n") + "+#}"


@cache
def _mathml(latex: str, display: str) -> str:
    markup = convert(latex, display=display)
    if "\\" in markup:  # latex2mathml prints a command that it does not know as text
        raise ValueError(f"Unknown LaTeX command in {latex}")
    for pattern, replacement in _MENDS:
        markup = re.sub(pattern, replacement, markup)
    formula = fromstring(markup)
    _space(formula, in_script=False)
    return tostring(formula, encoding="unicode")


def _space(row: Element, *, in_script: bool) -> None:
    """Space operators as TeX does. A browser spaces each alike wherever it stands."""
    for index, child in enumerate(row):
        _space(child, in_script=in_script or (row.tag in _SCRIPTED and index > 0))
        operator = child
        while operator.tag in (*_SCRIPTED, "mpadded"):
            operator = operator[0]
        if operator.tag != "mo" or not operator.text:
            continue
        opens = index == 0 or row[index - 1].text in _OPENING
        if operator.text.isascii() and operator.text.isalpha():
            bracket = index + 1 < len(row) and row[index + 1].text in ("(", "[")
            operator.attrib |= {"lspace": "0" if opens else _THIN, "rspace": "0" if bracket else _THIN}
        elif in_script or operator.text in "/.⋯" or (operator.text == "−" and opens):
            operator.attrib |= {"lspace": "0", "rspace": "0"}
