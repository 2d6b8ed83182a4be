"""The log-likelihood of sampled targets and pairs, with its gradient and information."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quakerate.core import Bools, Floats, Ints
from quakerate.seismicity.space_time.area import Rings
from quakerate.seismicity.space_time.features import Described
from quakerate.seismicity.space_time.history import Singles
from quakerate.seismicity.space_time.kernels import BACKGROUND, LEAST_DELAY_DAYS, Kernels
from quakerate.seismicity.space_time.pairs import Pairs
from quakerate.seismicity.space_time.parameters import SHAPE, Parameters

_PAIRS_AT_ONCE = 8192

# Some events' features, the catalog's age at each, and their blur.
Gathered = tuple[Singles, Singles, Singles]


class Evaluation(NamedTuple):
    value: float
    # In the order of `Parameters.vector`: the gradient, and each target's own of its log rate.
    gradient: Floats
    scores: Singles
    expected: float


@dataclass(frozen=True, eq=False)
class Exposure:
    """The events whose offspring the targets are counted among. Each stands for `weights` like it."""

    sources: Ints
    weights: Singles
    rings: Rings
    start: float
    end: float
    area_km2: float
    # The share of the region's events that are targets.
    share: float


class Likelihood:
    def __init__(self, described: Described, pairs: Pairs, exposure: Exposure) -> None:
        self.pairs, self.exposure = pairs, exposure
        history = described.history

        def gathered(events: Ints) -> Gathered:
            age, blur = history.days[events] - history.origin, history.blur_km2[events]
            return described.features.take(events, axis=1), age.astype(np.float32), blur.astype(np.float32)

        step = _PAIRS_AT_ONCE // pairs.sources.shape[1]
        self._parts = [slice(first, first + step) for first in range(0, pairs.targets.size, step)]
        self._paired = [gathered(pairs.sources[part].ravel()) for part in self._parts]
        self._exposed = gathered(exposure.sources)
        lags = np.array([[exposure.start], [exposure.end]]) - history.days[exposure.sources]
        self._lags = np.maximum(lags, 0).astype(np.float32)

    def __call__(self, parameters: Parameters) -> Evaluation:
        coefficients, exposure = parameters.coefficients.astype(np.float32), self.exposure
        uniform = parameters.uniform_per_day / exposure.area_km2
        scores = np.empty((self.pairs.targets.size, coefficients.size + 1), np.float32)
        value = 0.0
        for part, paired in zip(self._parts, self._paired, strict=True):
            rates, slopes = self._rates(coefficients, paired, part)
            shape = self.pairs.sources[part].shape
            total = rates.sum(axis=0).reshape(shape).sum(axis=1, dtype=np.float64) + uniform
            value += np.log(total).sum()
            summed = slopes.reshape(-1, *shape).transpose(1, 0, 2) @ paired[0].T.reshape(*shape, -1)
            scores[part, :-1], scores[part, -1] = summed.reshape(shape[0], -1), uniform
            scores[part] /= total[:, None].astype(np.float32)
        triggered, slope = self._integral(coefficients)
        steady = parameters.uniform_per_day * (exposure.end - exposure.start)
        expected = exposure.share * (triggered + steady)
        gradient = scores.sum(axis=0, dtype=np.float64) - exposure.share * np.append(slope, steady)
        return Evaluation(value - expected, gradient, scores, expected)

    def shares(self, parameters: Parameters) -> Singles:
        """Of each target's rate, by kernel, target and pair. The uniform rate has the rest."""
        coefficients = parameters.coefficients.astype(np.float32)
        parts = [
            self._rates(coefficients, paired, part)[0]
            for part, paired in zip(self._parts, self._paired, strict=True)
        ]
        rates = np.hstack([np.empty((SHAPE[1], 0), np.float32), *parts])
        rates = rates.reshape(SHAPE[1], *self.pairs.sources.shape)
        uniform = parameters.uniform_per_day / self.exposure.area_km2
        return np.asarray(rates / (rates.sum(axis=(0, 2))[:, None] + uniform))

    def _rates(self, coefficients: Singles, paired: Gathered, part: slice) -> tuple[Singles, Singles]:
        """Each pair's rates, and their derivatives by the log of each quantity."""
        kernels, free = _kernels(coefficients, paired)
        amplitude, delay, decay, width, tail = vars(kernels).values()
        late, far = 1 + self.pairs.lag[part].ravel() / delay, 1 + self.pairs.km2[part].ravel() / width
        waned, thinned = -decay * np.log(late), -tail * np.log(far)
        slopes = np.empty((SHAPE[0], *late.shape), np.float32)
        # The floor keeps clear of subnormal numbers, which are very slow.
        rates = np.exp(np.maximum(waned + thinned, -30))
        rates *= amplitude * tail * (self.pairs.weights[part].ravel() / np.pi) / (delay * late * width * far)
        slopes[0] = 1
        slopes[1] = decay - (1 + decay) / late
        slopes[2] = waned
        slopes[3] = tail - (1 + tail) / far
        slopes[4] = 1 + thinned
        slopes *= rates
        _through_limits(slopes, kernels, paired[2], free)
        return rates, slopes

    def _integral(self, coefficients: Singles) -> tuple[float, Floats]:
        features, age, blur = self._exposed
        (kernels, free), rings = _kernels(coefficients, self._exposed), self.exposure.rings
        amplitude, delay, decay, width, tail = vars(kernels).values()
        inside, by_width, by_tail = np.zeros((3, *width.shape), np.float32)
        for km2, step in zip(rings.km2, rings.steps, strict=True):
            far = 1 + km2 / width
            log_far = np.log(far)
            beyond = step * np.exp(np.maximum(-tail * log_far, -30))
            inside += step - beyond
            by_width += beyond / far - beyond
            by_tail += beyond * log_far
        count = kernels.expected(*self._lags) * self.exposure.weights
        late = 1 + self._lags[:, None] / delay
        log_late = np.log(late)
        left = amplitude * self.exposure.weights * np.exp(np.maximum(-decay * log_late, -30))
        by_delay, by_decay = left - left / late, left * log_late
        slopes = np.array(
            [
                count * inside,
                (by_delay[0] - by_delay[1]) * inside,
                (by_decay[1] - by_decay[0] - count) * inside,
                count * tail * by_width,
                count * tail * by_tail,
            ]
        )
        total = float(slopes[0].sum(dtype=np.float64))
        _through_limits(slopes, kernels, blur, free)
        return total, (slopes.reshape(-1, age.size) @ features.T).ravel()


def _kernels(coefficients: Singles, gathered: Gathered) -> tuple[Kernels, Bools]:
    features, age, blur = gathered
    logs = (coefficients.reshape(-1, SHAPE[2]) @ features).reshape(*SHAPE[:2], -1)
    free = Kernels.unclipped(logs)
    return Kernels.from_logs(logs, age, blur), free


def _through_limits(slopes: Singles, kernels: Kernels, blur: Singles, free: Bools) -> None:
    """From derivatives by the log of each quantity, to those by the linear function behind it."""
    blurred = slopes[3] * (blur / kernels.width)
    slopes[1] *= 1 - LEAST_DELAY_DAYS / kernels.delay
    slopes[3] -= blurred * (1 + kernels.tail)
    slopes[4] += blurred * kernels.tail
    slopes[1:3, BACKGROUND] = 0
    slopes *= free
