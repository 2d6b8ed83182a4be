import re
from importlib.resources import files
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from quakerate.report.charts.events import thinned
from quakerate.report.charts.layers import Axis, Colour, chart, points

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
COLOUR_BLINDNESS = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}
TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
TO_OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])


@pytest.mark.parametrize("theme", [0, 1], ids=["light", "dark"])
@pytest.mark.parametrize("vision", COLOUR_BLINDNESS)
def test_any_two_hues_stay_apart_for_colour_blind_readers(theme, vision):
    style = (files("quakerate.templates") / "static" / "report.css").read_text()

    def seen(colour):
        code = re.findall(rf"{colour.value[4:-1]}: #(\w+)", style)[theme]
        linear = ((np.array(list(bytes.fromhex(code))) / 255 + 0.055) / 1.055) ** 2.4
        return TO_OKLAB @ np.cbrt(TO_CONES @ np.clip(COLOUR_BLINDNESS[vision] @ linear, 0, 1))

    # In Oklab, 0.02 is just noticeable.
    assert [(a, b) for a, b in combinations(Colour, 2) if np.linalg.norm(seen(a) - seen(b)) < 0.08] == []


def test_thinning_keeps_the_largest_and_leaves_no_gap_in_the_magnitudes():
    magnitudes = 4 + np.random.default_rng(0).exponential(1 / np.log(10), 300_000)
    drawn = thinned(pd.DataFrame({"mag": magnitudes}), 3000)
    assert drawn.index.nunique() == 3000
    assert drawn["mag"].tolist()[-200:] == np.sort(magnitudes)[-200:].tolist()
    counts, _ = np.histogram(drawn["mag"], np.arange(4, 7, 0.25))
    assert counts.min() > counts.max() / 3


@pytest.mark.parametrize(("domain", "clipped"), [(None, False), ((0, 2), False), ((0, 1), True)])
def test_only_a_layer_that_runs_off_the_chart_is_clipped(domain, clipped):
    drawing = chart(points([0, 2], [1, 1], colour=Colour.DATA), x=Axis("x", domain=domain), y=Axis("y"))
    assert drawing.spec["layer"][0]["mark"]["clip"] == clipped


def test_thinning_does_not_space_equal_magnitudes_evenly_in_time():
    gaps = np.diff(np.sort(thinned(pd.DataFrame({"mag": np.full(100_000, 4.5)}), 3000).index))
    assert gaps.std() / gaps.mean() == pytest.approx(1, abs=0.15)


def test_an_empty_layer_is_neither_drawn_nor_in_the_legend():
    layers = points([1], [1], colour=Colour.DATA), points([], [], colour=Colour.GUIDE, label="None")
    drawing = chart(*layers, x=Axis("x"), y=Axis("y"))
    assert (len(drawing.spec["layer"]), drawing.legend) == (1, ())
