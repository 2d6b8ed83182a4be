import re

import pytest
from jinja2 import Environment

from quakerate.report.page.typeset import Formulas
from support.pages import visible_text


def typeset(source):
    return Environment(trim_blocks=True, extensions=[Formulas]).from_string(source).render()


def test_a_formula_at_the_end_of_a_line_keeps_the_space_after_it():
    assert visible_text(typeset("If \\(x\\)\nthen \\(y\\).\nSo")) == "If ∎ then ∎. So"


def test_a_displayed_formula_can_wrap_between_its_parts():
    assert visible_text(typeset(r"\[ a = 1, \qquad b = 2 \]")) == "∎∎"


@pytest.mark.parametrize(("latex", "spaced"), [("a - b", True), ("a = -b", False), ("x^{n-1}", False)])
def test_a_minus_is_spaced_only_where_it_subtracts_at_full_size(latex, spaced):
    (attributes,) = re.findall("<mo([^>]*)>−", typeset(rf"\({latex}\)"))
    assert ('rspace="0"' not in attributes) == spaced


def test_an_unknown_command_is_refused():
    with pytest.raises(ValueError, match="Unknown LaTeX command"):
        typeset(r"\(\lamda\)")


def test_the_bar_of_a_short_root_is_lifted_off_its_letter():
    assert '<msqrt><mpadded height=".72em"><mi>n</mi></mpadded></msqrt>' in typeset(r"\(z \ge \sqrt{n}\)")
