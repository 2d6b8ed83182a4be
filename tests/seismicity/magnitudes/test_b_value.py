import math

import numpy as np
import pytest

from quakerate.seismicity.magnitudes.b_value import b_positive, b_value, share_at_or_above
from quakerate.seismicity.magnitudes.completeness import completeness
from support.magnitudes import drawn


def test_the_reference_study_matches_seismostats(reference):
    fit = b_value(reference.magnitudes, min_magnitude=3.5)
    assert (fit.value, fit.standard_error, fit.bin_width) == pytest.approx((1.1008, 0.0229, 0.01), abs=5e-5)
    found = completeness(reference.all_magnitudes["mag"], floor=2.5)
    assert (found.maximum_curvature, found.rolls_off) == (2.8, False)


@pytest.mark.parametrize("estimator", [b_value, b_positive])
@pytest.mark.parametrize("threshold", [2.5, 2.53])
@pytest.mark.parametrize("step", [0, 0.01, 0.1, 0.25, 0.5])
def test_b_is_unbiased_in_any_steps_and_off_the_grid(estimator, threshold, step):
    fits = [estimator(drawn(seed, 40_000, step=step), min_magnitude=threshold) for seed in range(20)]
    assert {fit.bin_width for fit in fits} == {step}
    error = fits[0].standard_error / math.sqrt(len(fits))
    assert np.mean([fit.value for fit in fits]) == pytest.approx(1, abs=3 * error)


def test_b_survives_single_precision_and_mixed_steps():
    values = drawn(2, 300_000)
    mixed = np.where(np.arange(values.size) % 3, values.round(1), values.round(2)).astype(np.float32)
    assert b_value(mixed, min_magnitude=2.6).value == pytest.approx(1, abs=0.015)


@pytest.mark.parametrize("estimator", [b_value, b_positive])
def test_the_standard_error_covers(estimator):
    fits = [estimator(drawn(seed, 1500, b=1.2, step=0.1), min_magnitude=2.2) for seed in range(1000)]
    assert 0.93 <= np.mean([abs(fit.value - 1.2) <= 1.96 * fit.standard_error for fit in fits]) <= 0.97


def test_b_positive_holds_while_the_detection_limit_drifts():
    values = drawn(3, 200_000)
    seen = values[values > np.linspace(3, 2, values.size)]
    assert b_value(seen, min_magnitude=2).value < 0.7
    assert b_positive(seen, min_magnitude=2).value == pytest.approx(1, abs=0.02)


def test_shares_follow_the_catalogs_grid():
    values = drawn(4, 400_000, step=0.1)
    observed = np.sum(values >= 3.02) / np.sum(values >= 2.58)
    assert share_at_or_above(3.02, min_magnitude=2.58, b=1, bin_width=0.1) == pytest.approx(
        observed, rel=0.02
    )
    assert share_at_or_above([2, 4, 5], min_magnitude=3, b=1) == pytest.approx([1, 0.1, 0.01])
