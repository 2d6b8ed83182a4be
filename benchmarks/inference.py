"""The exponential model's analyses on the reference study, beside SciPy's bootstrap and emcee."""

import tempfile
from pathlib import Path

import harness
import numpy as np
from scipy import stats

from quakerate.findings.model import analyse
from quakerate.inference.bootstrap import nonparametric_bootstrap
from quakerate.inference.estimators import posterior
from quakerate.inference.mcmc import random_walk_sampler
from quakerate.report.files import charts_of

SECTIONS = ("estimators", "precision", "intervals", "resampling", "hypotheses", "counts")


def main():
    options = harness.parser(__doc__).parse_args()
    sample, rng = harness.reference_sample(), np.random.default_rng(0)
    gaps = sample.gaps

    def seconds(work):
        return harness.seconds(work, options.repeats)

    # SciPy's quickest form: a vectorized mean, and no jackknife for BCa.
    scipy = seconds(
        lambda: stats.bootstrap((gaps,), np.mean, n_resamples=10_000, method="percentile", rng=rng)
    )
    ours = seconds(lambda: nonparametric_bootstrap(gaps, rng=rng, n_resamples=10_000))
    harness.compare("Nonparametric bootstrap", ours, "scipy.stats.bootstrap", scipy)
    times = []

    def start(analysis, *arguments):
        if ".exponential." in analysis.__module__:
            times.append(seconds(lambda: analysis(*arguments)))
        return lambda: analysis(*arguments)

    findings = analyse(sample, start=start)
    everything = sum(times) + seconds(lambda: [charts_of(findings, name) for name in SECTIONS])
    harness.compare("All six sections, with charts", everything, "one scipy.stats.bootstrap", scipy)
    if not options.peers:
        return

    def walk():
        return random_walk_sampler(gaps, rng=rng, prior=sample.prior)

    found, target = walk(), posterior(gaps, prior=sample.prior)
    with tempfile.TemporaryDirectory() as folder:
        draws = Path(folder) / "draws.npy"
        np.save(draws, found.rates)
        peer = harness.run_peer(
            options.peers, Path(__file__).with_name("inference_peer.py"), draws, target.shape, target.rate
        )
    # Our time includes the diagnostics, and emcee's does not.
    speed = found.diagnostics.effective_size / seconds(walk)
    for walkers, theirs in peer["emcee_per_second"].items():
        harness.compare(
            "Tuned sampler", speed, f"emcee with {walkers} walkers", theirs, unit="effective draws/s"
        )
    harness.compare(
        "Effective size of our draws", found.diagnostics.effective_size, "ArviZ", peer["ess"], unit="draws"
    )
    harness.compare("R-hat of our draws", found.diagnostics.r_hat, "ArviZ", peer["r_hat"], unit="")


if __name__ == "__main__":
    main()
