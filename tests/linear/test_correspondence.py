import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from scipy.stats import chi2_contingency

import mdscale as mds
from linear_data import assert_same_axes, planted_grid

# Eye by hair colour of 5,387 people in Caithness (Fisher, 1940).
CAITHNESS = pd.DataFrame(
    [
        [326, 38, 241, 110, 3],
        [688, 116, 584, 188, 4],
        [343, 84, 909, 412, 26],
        [98, 48, 403, 681, 85],
    ],
    index=["blue", "light", "medium", "dark"],
    columns=["fair", "red", "medium", "dark", "black"],
)
# corresp(caith, nf = 2) of R's MASS 7.3.
CORRELATIONS = np.array([0.446368403931, 0.173455395132])
ROW_SCORES = [
    [0.896792518271, 0.953622680835],
    [0.987318184159, 0.510004496407],
    [-0.075306266691, -1.412477818953],
    [-1.574347104167, 0.772036092517],
]
COLUMN_SCORES = [
    [1.218713792856, 1.002243197214],
    [0.522575004785, 0.278336386587],
    [0.094146709696, -1.200909383235],
    [-1.318884858476, 0.599292036326],
    [-2.451760173339, 1.651356533339],
]
POWERS = {"symmetric": (1, 1), "row": (1, 0), "column": (0, 1), "canonical": (0.5, 0.5)}


@pytest.mark.parametrize("normalization", POWERS)
def test_the_map_agrees_with_corresp(normalization):
    model = mds.CorrespondenceAnalysis(normalization=normalization).fit(CAITHNESS)
    rows, columns = (CORRELATIONS**power for power in POWERS[normalization])
    expected = np.vstack([ROW_SCORES * rows, COLUMN_SCORES * columns])
    assert_same_axes(np.vstack([model.row_embedding_, model.column_embedding_]), expected, 1e-10)
    assert_allclose(model.inertia_, CORRELATIONS**2, 1e-10)
    assert_allclose(model.transform(CAITHNESS.iloc[:, ::-1]), model.embedding_)
    assert model.reading() in model.notes_


def test_all_axes_hold_the_chi_square_distances():
    model = mds.CorrespondenceAnalysis(3).fit(CAITHNESS)
    profiles = CAITHNESS.div(CAITHNESS.sum(axis=1), axis=0)
    assert_allclose(pdist(model.embedding_), pdist(profiles / np.sqrt(model.column_masses_)))
    assert model.independence_.statistic == pytest.approx(chi2_contingency(CAITHNESS).statistic)
    assert_allclose([*model.row_quality_, *model.column_quality_], 1)
    assert_allclose([model.row_contributions_.sum(), model.column_contributions_.sum()], 1)


def test_supplementary_points_are_placed_without_shaping_the_map():
    options = {"supplementary_rows": ["all"], "supplementary_columns": "twice red"}
    table = CAITHNESS.assign(**{"twice red": 2 * CAITHNESS["red"]})
    table.loc["all"] = table.sum()
    model = mds.CorrespondenceAnalysis(**options).fit(table)
    plain = mds.CorrespondenceAnalysis().fit(CAITHNESS)
    assert_allclose(model.embedding_, [*plain.embedding_, [0, 0]], atol=1e-12)
    assert_allclose(model.column_embedding_, plain.column_embedding_[[0, 1, 2, 3, 4, 1]])
    assert_array_equal(model.column_contributions_.loc["twice red"], 0)


def test_planted_brands_are_recovered_from_ticks():
    grid, places = planted_grid(ticks=True)
    model = mds.CorrespondenceAnalysis().fit(grid)
    assert mds.procrustes(places, model.embedding_).disparity < 0.03
    assert "8 brands by 10 attributes" in model.method_text()
    assert "Read distances among brands" in str(model.summary())


def test_popularity_alone_does_not_move_a_brand():
    table = planted_grid(ticks=True)[0].table()
    table.loc["Niche A"] = table.loc["Brand A"] / 10
    places = mds.CorrespondenceAnalysis().fit(table).to_pandas()
    assert_allclose(places.loc["Niche A"], places.loc["Brand A"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (planted_grid(ticks=False)[0], "ratings, not ticks"),
        ([[1, 2], [3, 1], [2, 2]], "only 1"),
        (np.kron(np.eye(2), [[1, 2], [3, 1]]), "blocks"),
    ],
)
def test_doubtful_tables_are_flagged(table, message):
    with pytest.warns(mds.MDSWarning, match=message):
        assert np.isfinite(mds.CorrespondenceAnalysis().fit_transform(table)).all()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CAITHNESS.replace(116, -1), "light × red"),
        (CAITHNESS.assign(grey=0), "empty column.*'grey'"),
        (CAITHNESS.mul([1, 0, 1, 1], axis=0), "empty row.*'light'"),
        (CAITHNESS.replace(116, np.nan), "row 'light', column 'red'"),
    ],
)
def test_bad_cells_are_named(table, message):
    with pytest.raises(mds.InputError, match=message):
        mds.CorrespondenceAnalysis().fit(table)


def test_a_cross_table_s_margins_do_not_shape_the_map():
    table = CAITHNESS.assign(All=CAITHNESS.sum(axis=1))
    table.loc["All"] = table.sum()
    model, plain = (mds.CorrespondenceAnalysis().fit(counts) for counts in (table, CAITHNESS))
    assert_allclose(model.embedding_[:-1], plain.embedding_)
    assert str(model.independence_) == str(plain.independence_)
    assert "not shaping the map: 'All'" in str(model.notes_)
