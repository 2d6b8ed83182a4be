import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import quakerate as qr


@pytest.fixture(scope="module")
def figures(findings):
    return qr.figures(findings)


def words(figure):
    return " ".join(ElementTree.fromstring(figure.svg).itertext())


def test_every_chart_of_the_page_is_in_a_figure(figures, findings, tmp_path):
    page = qr.write_report(findings, tmp_path).read_text("utf-8")
    assert len(figures) == page.count('<figure id="figure-') > 30
    assert sum(len(figure.panels) for figure in figures.values()) == page.count('<div class="chart"')


@pytest.mark.parametrize("name", ["data.map", "intervals.by_rate"])
def test_a_figure_stands_alone(figures, findings, name):
    figure = figures[name]
    labels = [entry.label for panel in figure.panels for entry in panel.legend]
    needed = [figure.title, "magnitude 3.5 or more in California", "This is a sample", "USGS", *labels]
    assert labels and [text for text in needed if text not in words(figure)] == []
    assert "var(--" not in figure.svg and "click" not in words(figure)
    ids = re.findall(r' id="([^"]+)"', figure.svg)
    assert len(ids) == len(set(ids))
    assert ("this catalog rejects" in words(figure)) == (name != "data.map")


def test_a_figure_is_saved_and_shown(figures, tmp_path):
    figure = replace(figures["data.timeline"], title="<b> & \x00")
    assert "<b> &" in words(figure)
    for suffix, start in {"png": b"\x89PNG", "svg": b"<svg", "PDF": b"%PDF"}.items():
        assert figure.save(tmp_path / f"a.{suffix}").read_bytes().startswith(start)
    assert figure._repr_png_()[0] == (tmp_path / "a.png").read_bytes()


def test_mistakes_are_named(figures, tmp_path):
    with pytest.raises(KeyError, match=r"nearest are data\.map"):
        figures["map"]
    for path, cause in {"a.jpg": "must end in", "absent/a.svg": "Cannot write"}.items():
        with pytest.raises(qr.InputError, match=cause):
            figures["data.timeline"].save(tmp_path / path)
