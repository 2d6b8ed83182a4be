import pytest
from hypothesis import given
from hypothesis import strategies as st

from quakerate.findings import wording as f


def interval(low, high):
    return {"low": low, "high": high}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (f.sig(0.25513), "0.255"),
        (f.sig(2866.5), "2,870"),
        (f.sig(9.996), "10.0"),
        (f.sig(-1.23e-7, 2), "−1.2 × 10⁻⁷"),
        (f.fixed(-0.01, 1), "0.0"),
        (f.power_of_ten(620.6002), "4.0 × 10⁶²⁰"),
        (f.power_of_ten(-300.001), "1.0 × 10⁻³⁰⁰"),
        (f.pvalue(-1.5), "p = 0.032"),
        (f.percent(0.9996), "99.96%"),
        (f.chance(1.0), "over 99%"),
        (f.chance(0.0), "under 0.1%"),
        (f.level(0.999), "99.9%"),
        (f.level(0.999999999), "99.9999999%"),
        (f.level(1 - 0.95), "5%"),
        (f.percent(0.00099), "0.1%"),
        (f.plain(1e-9), "1 × 10⁻⁹"),
        (f.plain(-2.5e10), "−2.5 × 10¹⁰"),
        (f.plain(2e7), "20,000,000"),
        (f.span(interval(70.3, 184.2)), "70 to 180"),
        (f.span(interval(16_401.2, 16_510.9)), "16,400 to 16,510"),
        (f.span(interval(0.4, None)), "0.40 or more"),
        (f.rate_span(interval(0.2449, 0.26557)), "0.245 to 0.266 a day (89 to 97 a year)"),
        (f.duration(1), "1 day"),
        (f.duration(0.02), "29 minutes"),
        (f.duration(366, 3), "1 year"),
        (f.magnitude(5.0), "M5.0"),
        (f.moment("1906-04-18T13:12:26.300000Z", "UTC"), "18 April 1906, 13:12 UTC"),
    ],
)
def test_wording(written, expected):
    assert written.replace("\u00a0", " ") == expected


@given(st.floats(1e-3, 1e6), st.floats(1e-6, 10))
def test_rounding_moves_an_end_by_under_a_fifth_of_the_width(low, relative_width):
    high = low * (1 + relative_width)
    ends = [float(end.replace(",", "")) for end in f.span(interval(low, high)).split(" to ")]
    assert ends == pytest.approx([low, high], abs=(high - low) / 5)
