"""Files that leave part of a study unobserved get a warning, and files of one search get none."""

import numpy as np
import pandas as pd
import pytest

from quakerate import Study, catalog_from_frame, read_catalog, sample_catalog, select

EVENTS = sample_catalog().events
EARLY, NORTH = EVENTS["time"] < pd.Timestamp("2020-07-01", tz="UTC"), EVENTS["latitude"] > 36


@pytest.fixture
def warnings_of(tmp_path):
    def read(*frames, **study):
        for number, frame in enumerate(frames):
            frame.to_csv(tmp_path / f"{number}.csv", index=False)
        warnings = select(read_catalog(tmp_path), Study(**study)).warnings
        return " ".join(f"{warning.code}: {warning.text}" for warning in warnings)

    return read


@pytest.mark.parametrize(
    "early",
    [
        EVENTS[EARLY & NORTH],
        EVENTS[EARLY].assign(longitude=EVENTS["longitude"] + 255),
        EVENTS[EARLY].drop(columns=["latitude", "longitude"]),
        EVENTS[EARLY & (EVENTS["mag"] >= 4.3)],
    ],
    ids=["half the area", "another country", "no coordinates", "a few large events"],
)
def test_a_period_with_a_narrower_file(warnings_of, early):
    assert "uneven_files: The files differ in area or in magnitudes. From 2020-0" in warnings_of(
        early, EVENTS[~EARLY]
    )


@pytest.mark.parametrize("parts", [EARLY, NORTH, EVENTS["time"].dt.month, EVENTS.index % 3])
def test_one_search_cut_into_files_gets_no_warning(warnings_of, parts):
    assert warnings_of(*(part for _, part in EVENTS.groupby(parts))) == ""


def test_the_real_exports_get_no_warning(reference):
    assert reference.warnings == ()


def test_a_short_list_of_large_earthquakes(warnings_of):
    warning = warnings_of(EVENTS[EVENTS["mag"] >= 4.5])
    assert warning.startswith("only_large_events: ")
    assert "use --min-magnitude 4.5" in warning
    assert warnings_of(EVENTS[EVENTS["mag"] >= 4.5], min_magnitude=4.5) == ""


def test_a_mistyped_year(warnings_of):
    mistyped = pd.concat([EVENTS, EVENTS[:1].assign(time=pd.Timestamp("2002-03-01", tz="UTC"), id="x")])
    assert "long_silence: The files have no row from 2002-03-01 to 2020-01-0" in warnings_of(mistyped)
    assert warnings_of(mistyped, start="2020-01-01") == warnings_of(mistyped, continuous=True) == ""


def test_small_random_catalogs_seldom_get_a_warning():
    rng, study = np.random.default_rng(1), Study(region="all")

    def is_warned():
        seconds = rng.integers(1e9, 1.5e9, 8)
        frame = pd.DataFrame({"time": seconds, "mag": 3.5 + rng.exponential(1 / np.log(10), 8)})
        return bool(select(catalog_from_frame(frame), study).warnings)

    assert sum(is_warned() for _ in range(30)) <= 1
