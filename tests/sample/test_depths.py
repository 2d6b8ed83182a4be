import json

import numpy as np
import pytest

from quakerate import InputError, Study, select
from quakerate.catalog.usgs.store import digest
from quakerate.findings.changes import _of_its_kind
from quakerate.findings.provenance import describe_run
from quakerate.options import load_study
from quakerate.sample.study_store import _name
from support.samples import make_sample


@pytest.mark.parametrize(
    ("limits", "depths", "words"),
    [
        ({"min_depth": 10}, [10, 30, 70], "10 km or more"),
        ({"max_depth": 10}, [-1, 0, 10], "10 km or less"),
        ({"min_depth": 0, "max_depth": 30}, [0, 10, 30], "0 to 30 km"),
    ],
)
def test_limits_are_inclusive_and_leave_out_rows_without_a_depth(limits, depths, words):
    sample = make_sample(np.arange(6), window_days=7, depth_km=[-1, 0, 10, 30, 70, np.nan], study=limits)
    assert sample.events["depth_km"].tolist() == sample.surroundings["depth_km"].tolist() == depths
    assert (sample.removed["rows without a depth"], sample.removed["events at other depths"]) == (1, 2)
    assert sample.area == f"the world at depths of {words}"


def test_a_limit_is_in_the_command_and_drops_the_newspaper_s_claim(bundled):
    sample = select(bundled.catalog, Study(max_depth=5))
    assert (len(sample.events), sample.null_rate) == ((bundled.events["depth_km"] <= 5).sum(), None)
    assert describe_run(sample, None).command == "quakerate report --max-depth 5"


def test_limits_make_another_study_and_one_without_them_keeps_its_store():
    released = [Study().usgs_url, "california", 3.5, "2000-01-01 00:00:00+00:00", None]
    assert digest(json.dumps(released)) in _name(Study())
    assert len({_name(Study(**limits)) for limits in ({}, {"min_depth": 0}, {"max_depth": 0})}) == 3


def test_limits_that_select_nothing():
    with pytest.raises(InputError, match="--min-depth cannot exceed --max-depth"):
        load_study({"min_depth": "30", "max_depth": "10"})
    with pytest.raises(InputError, match=r"without a depth.*--column depth="):
        make_sample([1, 2], window_days=3, depth_km=np.nan, study={"max_depth": 10})


def test_an_earlier_version_at_another_depth_was_not_in_the_study(bundled):
    sample = select(bundled.catalog, Study(max_depth=5))
    versions = sample.events[:2].assign(depth_km=[5, 5.1])
    assert _of_its_kind(sample, versions).tolist() == [True, False]
