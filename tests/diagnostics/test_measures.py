import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import trustworthiness

import mdscale as mds
from mdscale.diagnostics import fit_measures, shepard

TABLE = np.random.default_rng(0).normal(size=(30, 5)) * [3, 2, 1, 1, 1]


def cosine(a, b, w):
    return np.sum(w * a * b) / np.sqrt(np.sum(w * a * a) * np.sum(w * b * b))


@pytest.mark.parametrize("estimator", [mds.MetricMDS(n_init=1), mds.NonMetricMDS(n_init=1)])
def test_measures_follow_their_formulas_with_weights_and_gaps(estimator):
    values, weights = pdist(TABLE), np.random.default_rng(1).uniform(0.5, 2, 435)
    values[::9] = np.nan
    model = estimator.fit(mds.Dissimilarities(values, weights=weights))
    seen = ~np.isnan(values)
    d, w, fitted = pdist(model.embedding_)[seen], weights[seen], shepard(model)["disparity"]
    covariance = np.cov(d, fitted, aweights=w)
    expected = {
        "stress1": model.stress_,
        "stress2": np.sqrt(w @ (d - fitted) ** 2 / (w @ (d - np.average(d, weights=w)) ** 2)),
        "normalized_raw_stress": model.stress_**2,
        "s_stress": np.sqrt(1 - cosine(d**2, fitted**2, w) ** 2),
        "dispersion_accounted_for": 1 - model.stress_**2,
        "tucker_congruence": cosine(d, fitted, w),
        "r2": covariance[0, 1] ** 2 / covariance[0, 0] / covariance[1, 1],
    }
    assert fit_measures(model)[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("size", [1, 5, 12])
def test_neighbourhood_measures_equal_scikit_learn(size):
    model = mds.MetricMDS(n_init=1).fit(TABLE)
    measures, points = fit_measures(model, n_neighbors=size), model.embedding_
    expected = [
        trustworthiness(a, b, n_neighbors=size) for a, b in [(TABLE, points), (points, TABLE)]
    ]
    assert list(measures[["trustworthiness", "continuity"]]) == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_measures_have_no_units(unit):
    plain, scaled = (
        mds.MetricMDS(n_init=1).fit(mds.Dissimilarities(pdist(TABLE) * u)) for u in (1, unit)
    )
    pd.testing.assert_series_equal(fit_measures(scaled), fit_measures(plain), atol=1e-6)


def test_a_sample_of_pairs_estimates_every_measure():
    table = np.random.default_rng(0).normal(size=(400, 4)) * [4, 3, 1, 1]
    model = mds.MetricMDS(n_init=1).fit(table)
    estimate = fit_measures(model, max_pairs=10_000)
    pd.testing.assert_series_equal(estimate, fit_measures(model), atol=0.02, rtol=0)


def test_shepard_has_one_labelled_row_per_observed_pair():
    names = [f"o{i}" for i in range(30)]
    square = pd.DataFrame(squareform(pdist(TABLE)), names, names)
    square.loc["o1", "o2"] = square.loc["o2", "o1"] = np.nan
    model = mds.MetricMDS(n_init=1, metric="precomputed").fit(square)
    table = shepard(model).set_index(["first", "second"])
    assert len(table) == 434 and ("o1", "o2") not in table.index
    row, points = table.loc["o3", "o7"], model.to_pandas()
    assert row["dissimilarity"] == pytest.approx(square.loc["o3", "o7"])
    assert row["distance"] == pytest.approx(np.linalg.norm(points.loc["o3"] - points.loc["o7"]))
    assert row["residual"] == pytest.approx(row["distance"] - row["disparity"])


def test_coordinates_alone_have_no_measures():
    with pytest.raises(mds.InputError, match=r"mdscale\.stress"):
        fit_measures(TABLE)


def test_sources_count_in_every_measure_by_their_weights():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(12, 2))
    views = [mds.pairwise(points + rng.normal(0, noise, points.shape)) for noise in (0.1, 0.6)]
    weighted = mds.MultiViewMDS(view_weights=[3, 1]).fit(views)
    repeated = mds.MultiViewMDS().fit([views[0]] * 3 + views[1:])
    assert fit_measures(weighted)["stress1"] == pytest.approx(weighted.stress_)
    np.testing.assert_allclose(fit_measures(weighted), fit_measures(repeated), atol=1e-5)


@pytest.mark.parametrize("missing", [0, 0.5])
def test_neighbours_are_ranked_among_partners_and_ties_do_not_count(missing):
    rng = np.random.default_rng(0)
    values = np.ceil(mds.pairwise(rng.normal(size=(20, 5))).condensed)
    data = mds.Dissimilarities(np.where(rng.random(190) < missing, np.nan, values))
    model, errors = mds.MetricMDS(n_init=1).fit(data), []
    for index, row in enumerate(data.to_numpy()):
        others = np.flatnonzero(~np.isnan(row) & (np.arange(20) != index))
        mapped = np.linalg.norm(model.embedding_[others] - model.embedding_[index], axis=1)
        ranks = np.lexsort((mapped, row[others])).argsort() + 1, mapped.argsort().argsort() + 1
        k = min(5, len(others) // 2)
        excess = [(a[b <= k] - k).clip(min=0).sum() for a, b in (ranks, ranks[::-1])]
        errors.append(np.divide(excess, k * (2 * len(others) - 3 * k + 1) / 2))
    found = fit_measures(model)[["trustworthiness", "continuity"]]
    np.testing.assert_allclose(found, 1 - np.mean(errors, axis=0))
