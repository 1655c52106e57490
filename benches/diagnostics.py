"""How often choose_dimensions is right on simulated data, and the time of pictures and reports."""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.distance import pdist

import mdscale as mds
from harness import median_seconds, print_table

# The rule was chosen on seeds below 200.
SEEDS = range(200, 220)
# Estimator, objects, noise as a share of each distance, and whether answers are on a 7-point scale.
DESIGNS = [
    (mds.NonMetricMDS(), 15, 0.1, False),
    (mds.NonMetricMDS(), 20, 0.1, False),
    (mds.NonMetricMDS(), 30, 0.2, False),
    (mds.NonMetricMDS(), 30, 0.1, True),
    (mds.MetricMDS(), 20, 0.1, False),
    (mds.MetricMDS(), 30, 0.2, False),
]


def simulated(n: int, k: int, noise: float, rated: bool, seed: int) -> mds.Dissimilarities:
    random = np.random.default_rng([n, k, seed])
    values = pdist(random.normal(size=(n, k)))
    values *= np.exp(noise * random.normal(size=len(values)))
    return mds.Dissimilarities(np.ceil(7 * values / values.max()) if rated else values)


def accuracy() -> Iterator[list[object]]:
    for estimator, n, noise, rated in DESIGNS:
        best, elbow = np.zeros((2, 4), int)
        for k, seed in product(range(4), SEEDS):
            data = simulated(n, k + 1, noise, rated, seed)
            choice = mds.diagnostics.choose_dimensions(estimator, data)
            best[k] += choice.best == k + 1
            elbow[k] += choice.elbow == k + 1
        design = f"{n} objects, {noise:.0%} noise{', 7-point scale' * rated}"
        totals = (f"{hits.sum() / (4 * len(SEEDS)):.0%}" for hits in (best, elbow))
        yield [
            type(estimator).__name__,
            design,
            *(f"{hits}/{len(SEEDS)}" for hits in best),
            *totals,
        ]


def timings(folder: Path) -> Iterator[list[object]]:
    for n in (30, 100_000, 1_000_000):
        random = np.random.default_rng(0)
        groups = random.integers(0, 5, n)
        table = random.normal(size=(n, 10)) + 2 * random.normal(size=(5, 10))[groups]
        model = mds.ClassicalMDS().fit(table)
        jobs = [
            lambda m=model, g=groups: mds.plot.save(mds.plot.map(m, groups=g), folder / "map.png"),
            lambda m=model, g=groups: mds.report(m, folder / "report.html", groups=g),
            lambda m=model: mds.diagnostics.fit_measures(m),
            lambda t=table: mds.diagnostics.choose_dimensions(mds.NonMetricMDS(), t),
        ]
        seconds = [median_seconds(job, repeats=3, budget=5)[0] for job in jobs]
        plt.close("all")
        yield [f"{n:,}", *seconds, (folder / "report.html").stat().st_size / 1e6]


def main() -> None:
    """Run both parts, or the one named on the command line: accuracy or timings."""
    parts = sys.argv[1:] or ["accuracy", "timings"]
    warnings.simplefilter("ignore", mds.MDSWarning)
    if "accuracy" in parts:
        planted = ["1-D", "2-D", "3-D", "4-D"]
        print_table(["Estimator", "Data", *planted, "`best` right", "`elbow` right"], accuracy())
    if "timings" in parts:
        header = ["Map as PNG (s)", "Report (s)", "fit_measures (s)", "choose_dimensions (s)"]
        with tempfile.TemporaryDirectory() as folder:
            print_table(["Objects", *header, "Report (MB)"], timings(Path(folder)))


if __name__ == "__main__":
    main()
