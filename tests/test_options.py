import shlex
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from quakerate import InputError, Study
from quakerate.options import SELECTION_OPTIONS, command_line, load_study


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": "-1,2"}, "--prior -1,2: .*negative"),
        ({"prior": "1e-300,1e-300"}, "--prior 1e-300,1e-300: .*from 1e-9"),
        ({"level": "1e-300"}, "--level 1e-300: .*from 0.000001"),
        ({"prior": "1"}, "--prior 1: give 2 numbers"),
        ({"level": "95"}, "--level 95: .*between 0 and 1"),
        ({"level": "nan"}, "--level nan: .*finite"),
        ({"null_rate": "0"}, "--null-rate 0"),
        ({"seed": "-1"}, "--seed -1"),
        ({"min_magnitude": "3,5"}, "--min-magnitude 3,5: it must be a valid number"),
        ({"start": "2020"}, "--start 2020: give a date"),
        ({"end": "01/02/2020"}, "--end 01/02/2020: give a date"),
        ({"start": "2021-01-01", "end": "2021-01-01"}, "--start must come before --end"),
        ({"region": "atlantis"}, "--region atlantis: no country"),
        ({"radius": "50"}, "--radius .* --near"),
        ({"near": "Napa", "radius": "0"}, "--radius 0"),
        ({"near": "Napa", "region": "japan"}, "--region and --near"),
        ({"title": " "}, "--title .*1 to 100"),
        ({"title": "x" * 101}, "--title .*1 to 100"),
        ({"title": "a\x1b[2J"}, "--title .*control"),
        ({"bbox": "32,-125,42,-114"}, "--bbox .*W,S,E,N"),
        ({"circle": "-122,37,50"}, "--circle .*LAT,LON,KM"),
        ({"circle": "37,-122,0"}, "radius"),
        ({"region": "all", "circle": "0,0,5"}, "--region and --circle"),
        ({"usgs_url": "localhost:80"}, "--usgs-url"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        load_study(options)


def test_options_override_the_file_and_its_paths_start_from_its_folder(tmp_path):
    config = tmp_path / "study.toml"
    text = 'min-magnitude = 4\nbbox = [1, 2, 3, 4]\nstart = 2010-01-01\ninput = ["a.csv"]\nlevel = 0.9\n'
    config.write_text(text, encoding="utf-8-sig")
    study = load_study({"circle": "1,2,3", "level": "0.8", "end": None}, config)
    assert (study.min_magnitude, study.bbox, study.circle, study.level) == (4, None, (1, 2, 3), 0.8)
    assert (study.start, study.input) == (datetime(2010, 1, 1, tzinfo=UTC), (tmp_path / "a.csv",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_magnitud = 4", "Did you mean min-magnitude"),
        ("region = all", "not valid TOML"),
        ("[study]\nlevel = 0.9", r"under no \[heading\]"),
        ("cron = '0 6 * * *'", "give --cron on the command line"),
        ("min-magnitude = true", "not true or false"),
        ("circle = 37", "give 3 numbers, as LAT,LON,KM"),
        ("level = 2", r"--level 2 \(in .*study.toml\)"),
    ],
)
def test_a_bad_config_file_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_study({}, tmp_path / "study.toml")


def test_an_offset_is_converted_to_utc():
    assert Study(start="2020-01-01T00:00-08:00").start == datetime(2020, 1, 1, 8, tzinfo=UTC)


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Pacific/Kiritimati"])
def test_moving_days_are_the_readers_midnights_and_travel_as_given(zone):
    study = Study(start="-30d", end="Today", timezone=zone)
    start, end = (edge.astimezone(ZoneInfo(zone)) for edge in (study.start_time(), study.end_time()))
    assert start.time() == end.time() == time()
    assert (end.date() - start.date()).days == 30
    assert timedelta(0) <= datetime.now(UTC) - end < timedelta(hours=25)
    assert study.model_dump(mode="json", include={"start", "end"}) == {"start": "-30d", "end": "today"}


@pytest.mark.parametrize("zone", ["Pacific", "America", "", "../zone", "PDT"])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(InputError, match=r"--timezone .*IANA name"):
        load_study({"timezone": zone})


def test_a_zone_does_not_change_how_a_date_is_read():
    assert Study(start="2020-01-01", timezone="Asia/Tokyo").start_time() == datetime(2020, 1, 1, tzinfo=UTC)


def test_a_printed_command_and_json_both_give_back_the_study():
    study = Study(
        circle="37.7749,-122.4194,100", min_magnitude=4.25, start="2010-01-01", end="2020-01-01T06:30"
    )
    words = shlex.split(command_line(study, "refresh", SELECTION_OPTIONS))[2:]
    assert (
        load_study({k[2:].replace("-", "_"): v for k, v in zip(words[::2], words[1::2], strict=True)})
        == study
    )
    assert Study.model_validate_json(study.model_dump_json()) == study


def test_a_tilde_is_the_home_folder_unless_it_only_starts_a_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    study = load_study({"out": "~/quakes", "input": ["~old-export.csv"]})
    assert (study.out, study.input[0].name) == (tmp_path / "quakes", "~old-export.csv")


def test_an_end_before_the_default_start_is_refused_before_a_download():
    with pytest.raises(InputError, match=r"default start, 2000-01-01\. Add --start"):
        Study(end="1998-01-01").scope()
