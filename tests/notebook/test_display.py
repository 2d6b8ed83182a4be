import sys
from dataclasses import fields, is_dataclass, replace
from types import ModuleType

import pytest

import quakerate as qr
from quakerate.core import Notice
from quakerate.notebook.display import attach_displays


def test_no_result_shows_arrays_or_numpy_scalars(findings):
    results = [getattr(findings, field.name) for field in fields(findings)]
    for result in filter(is_dataclass, [findings, findings.analysed.catalog, findings.etas.fit, *results]):
        for text in (repr(result), result._repr_html_()):
            assert not any(dump in text for dump in ("np.", "array(", "Timestamp(", "dtype")), text
        assert repr(result).count("\n") < 150
    assert repr(qr.Interval(1 / 3, 2.0)) == "Interval(low=0.333333, high=2)"


def test_findings_lead_with_every_answer_and_notice(findings):
    for shown in (" ".join(repr(findings).split()), findings._repr_html_()):
        assert all(text in shown.partition("Fields")[0] for _, text in findings.summary())


def test_outside_text_is_escaped(sample):
    text = "<img src=x>\x1b[2J"
    odd = replace(sample, area=text, warnings=(Notice("odd", text),), removed={text: 1})
    for value in (odd, qr.Unavailable(text)):
        assert "<img" not in value._repr_html_() and "&lt;img src=x&gt;" in value._repr_html_()
        assert "\x1b" not in repr(value)


@pytest.mark.parametrize(
    ("body", "shown"),
    [("pass", "New(values=<500 values>)"), ("def __repr__(self): return 'its own'", "its own")],
)
def test_a_new_result_type_needs_no_work(monkeypatch, body, shown):
    module = ModuleType("quakerate.new")
    module.__file__ = "new.py"
    monkeypatch.setitem(sys.modules, module.__name__, module)
    source = "import dataclasses, numpy\n@dataclasses.dataclass\nclass New:\n values: object\n "
    exec(compile(source + body, "new.py", "exec"), vars(module))
    attach_displays()
    assert repr(module.New(module.numpy.zeros(500))) == shown
