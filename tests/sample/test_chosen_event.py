import json

import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

from quakerate.catalog.bundled import sample_catalog
from quakerate.errors import InputError
from quakerate.flows.refresh import refresh
from quakerate.flows.server import connected
from quakerate.options import load_study
from quakerate.sample.selection import select
from quakerate.sample.source import find_catalog
from quakerate.study import Study
from support.mirror import scattered
from support.mornings import morning
from support.standin import StandIn

# The M5.8 of 24 June 2020 at Lone Pine, in the bundled sample.
LONE_PINE = "ci39493944"


def test_an_event_gives_a_circle_around_it_and_leads_long_after_it_has_died_down():
    sample = select(find_catalog(Study(event=LONE_PINE, data_dir="no-stores"))[0], Study(event=LONE_PINE))
    assert sample.study.circle == (36.4, -118.0, 150)
    (sequence,) = morning(sample_catalog(), event=LONE_PINE).sequences
    assert sequence.mainshock.id == LONE_PINE
    assert morning(sample_catalog(), circle=sample.study.circle).sequences == ()


def test_a_foreshock_leads_to_its_running_sequence(california):
    options = {"event": "ci38443183", "start": "2018-01-01", "end": "2019-07-07"}
    assert morning(california, **options).sequences[0].mainshock.id == "ci38457511"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"event": "ci0"}, "no earthquake of that id"),
        ({"end": "2020-06-01"}, "not in or near this study's area, window"),
        ({"circle": "40.5,-124,150"}, "not in or near this study's area, window"),
    ],
)
def test_an_event_that_the_study_cannot_see_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        select(sample_catalog(), Study(**{"event": LONE_PINE} | options))


def test_an_unknown_id_names_the_refresh_that_would_ask_usgs(tmp_path):
    with pytest.raises(InputError, match=r"no stored catalog has .* quakerate refresh --event us1"):
        find_catalog(Study(event="us1", data_dir=tmp_path))


def test_a_study_with_one_large_event_is_pointed_to_its_outlook():
    study = Study(circle="36.4,-118,30", min_magnitude=5.5, end="2020-06-25")
    with pytest.raises(InputError, match=rf"has 1 in .* M5.8 of 2020-06-24, give --event {LONE_PINE}"):
        select(sample_catalog(), study)


def test_in_a_site_an_event_needs_an_area(tmp_path):
    (config := tmp_path / "site.toml").write_text("[[study]]\nname = 'a'\nevent = 'us1'")
    with pytest.raises(InputError, match="needs an area"):
        load_study({}, config)


def test_a_refresh_asks_for_the_event_by_any_of_its_ids_and_a_report_then_finds_it(prefect_server, tmp_path):
    events = scattered(200)
    chosen, repeat = sorted(events, key=lambda event: event.mag)[:-3:-1]
    folders = {"out": tmp_path / "out", "data_dir": tmp_path / "data"}
    with StandIn(events) as service, temporary_settings({PREFECT_API_URL: prefect_server}), connected():
        service.merge(repeat.id, into=chosen.id)
        with pytest.raises(InputError, match=r"us0: the event service .* has no earthquake of that id"):
            refresh(Study(event="us0", usgs_url=service.url, **folders))
        refresh(Study(event=repeat.id, usgs_url=service.url, **folders))
    results = json.loads((tmp_path / "out" / "results.json").read_text())
    assert results["sequences"][0]["mainshock"]["id"] == chosen.id
    assert find_catalog(Study(event=chosen.id, usgs_url=service.url, **folders))[0].kind == "store"
