"""The steps behind the "Now" answer, without the rest of a report."""

from types import SimpleNamespace

from quakerate.findings.answers.now import story
from quakerate.findings.provenance import terms
from quakerate.findings.sequences import find_sequences
from quakerate.findings.space_time import fit_space_time
from quakerate.sample.selection import select
from quakerate.seismicity.forecast.space_time.forecaster import Forecaster
from quakerate.study import Study


def morning(catalog, **options):
    sample = select(catalog, Study(**options))
    forecaster = Forecaster(fit_space_time(sample))
    futures = forecaster.simulate(sample.window_days, sample.rng("futures"))
    sequences = find_sequences(sample, forecaster, futures)
    now = story(sequences[0], terms(sample), timed=True).text if sequences else None
    return SimpleNamespace(sequences=sequences, now=now, futures=futures)
