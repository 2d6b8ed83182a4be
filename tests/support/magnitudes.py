"""Magnitudes that follow the Gutenberg-Richter law."""

import math

import numpy as np


def drawn(seed, size, *, start=2.0, b=1.0, step=0.0):
    values = start + np.random.default_rng(seed).exponential(1 / (b * math.log(10)), size)
    return np.round(values / step) * step if step else values
