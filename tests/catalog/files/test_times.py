from datetime import UTC, datetime, timedelta, timezone

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate.catalog.files.reading import catalog_from_frame
from quakerate.errors import InputError

MOMENT = datetime(2019, 7, 16, 15, 19, 53, tzinfo=UTC)


def times(*cells, **options):
    return catalog_from_frame(pd.DataFrame({"time": cells, "mag": 3.0}), **options).events["time"].tolist()


@pytest.mark.parametrize(
    "cell",
    [
        "2019-07-16 15:19:53",
        "2019-07-16t15:19:53.000000000z",
        "2019-07-16T20:49:53+05:30",
        "2019-07-16 08:19:53 -0700",
        "2019-07-17 00:19:53 UTC+9",
        "2019/7/16 15:19:53 UTC",
        "16.07.2019 15:19:53,00",
        "7/16/2019 3:19:53 PM",
        "7/16/19 15:19:53",
        "16-Jul-2019 15:19:53",
        "July 16th, 2019 at 3:19:53 pm",
        "Tue, 16 Jul 2019 15:19:53 GMT",
        "20190716151953",
        "20190716T151953Z",
        "1563290393",
        "1563290393000",
        1563290393.0,
        1563290393000000,
        1563290393000000000,
        "43662.638807870",
    ],
)
def test_spellings_of_one_moment(cell):
    assert times(cell) == [MOMENT]


@given(
    st.lists(st.datetimes(datetime(1700, 1, 1), datetime(2025, 1, 1)), min_size=1, max_size=5),
    st.integers(-12 * 4, 14 * 4),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S.%f%z", "%d/%m/%Y %H:%M:%S.%f %z", "%b %d, %Y %I:%M:%S.%f %p %z"]),
)
def test_whatever_strftime_writes_reads_back(moments, quarter_hours, pattern):
    zone = timezone(timedelta(minutes=15 * quarter_hours))
    written = [moment.replace(tzinfo=zone) for moment in moments]
    assert times(*(moment.strftime(pattern) for moment in written), date_order="dmy") == sorted(written)


@pytest.mark.parametrize(
    "text",
    [
        "year,month,day,hour,minute,second,mag\n2019,7,16,15,19,53.0,3",
        "yr,mo,dy,hh,mm,ss,mag\n2019.0,7.0,16.0,15,19,53,3",
        "year,month,day,time,mag\n2019,7,16,15:19:53,3",
        "date,hour,min,sec,mag\n16/07/2019,15,19,53,3",
        "date,time,mag\n20190716,15:19:53,3",
        "date,time,mag\n43662,15:19:53,3",
        "date,time,mag\n2019-07-16 00:00:00,15:19:53,3",
        "date,time,mag\n2019-07-16,2019-07-16T15:19:53Z,3",
    ],
)
def test_a_moment_in_several_columns(read, text):
    assert read(text).events["time"].tolist() == [MOMENT]


def test_epoch_times_before_1970():
    assert times(-110_000_000.5) == [datetime(1970, 1, 1, tzinfo=UTC) - timedelta(seconds=110_000_000.5)]


def test_sixty_seconds_roll_over():
    assert times("1972/12/31 23:59:60.00") == [datetime(1973, 1, 1, tzinfo=UTC)]


def test_day_and_month_are_never_guessed():
    with pytest.raises(InputError, match=r"row 0: '03/04/2020'.*--date-order"):
        times("03/04/2020", "05/04/2020")
    assert times("03/04/2020", date_order="dmy")[0].month == 4
    assert times("03/04/2020", date_order="mdy")[0].month == 3


def test_one_date_settles_the_order_for_the_file(read):
    catalog = read("time,mag,updated\n03/04/2020,3,01/02/2021\n13/04/2020,3,01/02/2021\n")
    assert catalog.events["time"].dt.day.tolist() == [3, 13]
    assert catalog.events["updated"].dt.month.tolist() == [2, 2]
    assert "Times in a.csv are read as dates with the day first." in catalog.notes


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["4/13/2020", "13/4/2020"], "row 1.*cannot have the month first"),
        (["19/07/06"], "--date-order"),
        (["2020-01-01", "2019-02-29"], "row 1.*not a real date"),
        (["2020-13-01"], "not a real date"),
        (["2020-01-01 25:00"], "not a real date"),
        (["2020-01-01", "yesterday"], "row 1: 'yesterday'"),
        (["2020-01-01", None], "row 1: an empty cell"),
        (["19:53.0"], "has no date"),
        (["2020-01-01 10:00 PST"], "names a time zone"),
        (["2020-01-01 10:00-08:00", "2020-01-01 11:00"], "row 1.*no UTC offset"),
        (["1.56329E+12", "1.56330E+12"], "lost digits"),
        ([0.0, 0.5, 20_000.0], "neither a date"),
        ([1851.2, 1962.2], "neither a date"),
        ([1563290393, 1563290394, 1563290395000], "row 2.*does not fit"),
        ([1563290393000, 1563290394000, 1563290395], "row 2.*does not fit"),
        ([1563290393, 1563290394, -999], "row 2.*does not fit"),
        ([88_680.5], "in the future"),
    ],
)
def test_doubtful_times_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        times(*cells)


@pytest.mark.parametrize(
    ("unit", "name", "days"), [("min", "minute", 1 / 1440), ("h", "hour", 1 / 24), ("D", "day", 1)]
)
def test_cut_times_are_noticed(bundled, unit, name, days):
    cut = bundled.events["time"].dt.floor(unit)
    catalog = catalog_from_frame(pd.DataFrame({"time": cut, "mag": 3.0}))
    assert catalog.time_resolution_days == pytest.approx(days)
    (note,) = catalog.notes
    assert f"cut to the {name}" in note
    assert f"({cut.duplicated().sum()} of the {len(cut) - 1} gaps" in note


def test_whole_seconds_are_not_called_cut(bundled):
    catalog = catalog_from_frame(pd.DataFrame({"time": bundled.events["time"].dt.floor("s"), "mag": 3.0}))
    assert (catalog.time_resolution_days, catalog.notes) == (0, ())
