"""LandmarkMDS on a million simulated rows: time, memory, and the fit of each variant."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import pairwise_distances_argmin

import mdscale as mds
from harness import median_seconds, print_table


def peak_megabytes(model: mds.LandmarkMDS, rows: np.ndarray) -> float:
    """The most that Python and NumPy allocate in a fit. The kernels write into NumPy's arrays."""
    tracemalloc.start()
    model.fit(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def timings() -> Iterator[list[object]]:
    rows = make_blobs(1_000_000, 50, centers=30, cluster_std=4, random_state=0)[0]
    variants = {
        "default": (rows, {}),
        "manhattan": (rows, {"metric": "manhattan"}),
        "non-metric, by stress": (rows[:50_000], {"estimator": mds.NonMetricMDS(n_init=1)}),
    }
    for name, (table, options) in variants.items():
        model = mds.LandmarkMDS(**options)
        seconds, _ = median_seconds(partial(model.fit, table), 3, budget=8)
        nearest = partial(pairwise_distances_argmin, table, table[:1000], metric=model.metric)
        same_rows = median_seconds(nearest, 3, budget=8)[0]
        yield [name, f"{len(table):,}", seconds, seconds / same_rows, peak_megabytes(model, table)]


def fits() -> Iterator[list[object]]:
    digits = load_digits().data
    for estimator in (mds.MetricMDS(), mds.NonMetricMDS()):
        build = partial(mds.LandmarkMDS, n_landmarks=200, estimator=estimator)
        stresses = [
            build(placement=p).fit(digits).stress_ for p in ("triangulate", "kernel", "stress")
        ]
        yield [type(estimator).__name__, *stresses, estimator.fit(digits).stress_]


def main() -> None:
    header = ["LandmarkMDS, 50 columns", "Rows", "Fit and place (s)"]
    print_table([*header, "Over pairwise_distances_argmin", "Beyond the input (MB)"], timings())
    print_table(
        ["Stress-1, digits, 200 landmarks", "triangulate", "kernel", "stress", "All pairs"], fits()
    )


if __name__ == "__main__":
    main()
