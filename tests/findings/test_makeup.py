import numpy as np
import pytest

from quakerate.findings.makeup import describe_makeup
from support.pages import page_text
from support.samples import make_sample


def makeup(**columns):
    return describe_makeup(make_sample(np.arange(400) * 3.65 + 2, window_days=1461, **columns))


def test_a_switch_of_scales_shows_in_its_year():
    found = makeup(mag_type=["ml"] * 150 + ["MLr"] * 50 + ["mww"] * 150 + ["Mw"] * 25 + ["<b>"] * 25)
    shares = {scale.name: scale.by_stretch.tolist() for scale in found.scales}
    assert shares == {"Local (ML)": [1, 1, 0, 0], "Moment (Mw)": [0, 0, 1, 0.75], "Other": [0, 0, 0, 0.25]}


def test_depths_leave_out_the_missing_and_name_a_default():
    depths = makeup(depth_km=[np.nan] * 100 + [33.0] * 100 + [*np.linspace(0, 20, 200)]).depths
    assert (depths.n_events, depths.default_km, depths.default_share) == (300, 33, pytest.approx(1 / 3))
    assert depths.by_stretch_km[:, 1] == pytest.approx([np.nan, 33, 5, 15], abs=0.1, nan_ok=True)


def test_whole_kilometres_are_no_default():
    assert makeup(depth_km=np.arange(400.0) % 6).depths.default_km is None


def test_a_source_with_neither_shows_neither():
    found = makeup(depth_km=np.nan)
    assert (found.depths, found.scales) == (None, ())


def test_the_data_section_shows_both(bundled):
    text = page_text(bundled, "data")
    assert f"median depth is {bundled.events['depth_km'].median():.1f} km" in text
    assert "moment (Mw)" in text
