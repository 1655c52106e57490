import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

import mdscale as mds
from linear_data import planted_grid, two_traits

X, TRAITS = two_traits(150)
X = X.rename(columns={"a1": "<b>$a_1$"})
CLASSES = np.array(["low", "middle", "high"])[np.digitize(TRAITS[:, 0], [-0.5, 0.5])]
CASES = {
    "pca": (mds.PCA(rotation="promax"), X),
    "lda": (mds.LDA(), X),
    "factors": (mds.FactorAnalysis(rotation="oblimin"), X),
    "items": (mds.FactorAnalysis(rotation="varimax"), mds.Questionnaire(X)),
    "counts": (mds.CorrespondenceAnalysis(), np.exp(X[:12])),
}


@pytest.fixture(params=CASES)
def fitted(request):
    model, data = CASES[request.param]
    yield model.fit(data, CLASSES), data
    plt.close("all")


def texts(ax):
    return [text.get_text() for text in [*ax.texts, *ax.get_yticklabels()]]


def test_a_loaded_model_agrees_with_the_saved_one(fitted, tmp_path):
    model, data = fitted
    mds.save(model, tmp_path / "model.mds")
    loaded = mds.load(tmp_path / "model.mds")
    assert_array_equal(loaded.transform(data), model.transform(data))
    assert str(loaded.summary()) == str(model.summary())


def test_the_biplot_names_every_column(fitted):
    assert set(X.columns) <= set(texts(mds.plot.biplot(fitted[0])))


def test_the_report_says_what_the_dimensions_mean(fitted, tmp_path):
    page = mds.report(fitted[0], tmp_path / "report.html").read_text(encoding="utf-8")
    assert "What the dimensions mean" in page
    assert "&lt;b&gt;$a_1$" in page
    assert "<b>$a_1$" not in page


def test_the_loadings_picture_groups_items_by_factor():
    ax = mds.plot.loadings(
        mds.FactorAnalysis(rotation="varimax").fit(two_traits()[0].iloc[:, [0, 4, 1, 5, 2, 6]])
    )
    assert "".join(name[0] for name in texts(ax)[-6:]) in ("aaabbb", "bbbaaa")
    plt.close("all")


def test_an_lda_map_is_coloured_by_its_classes():
    legend = mds.plot.map(mds.LDA().fit(X, CLASSES)).get_legend()
    assert {text.get_text() for text in legend.texts} == set(CLASSES)
    plt.close("all")


@pytest.mark.parametrize(
    ("model", "ticks"), [(mds.PCA(), False), (mds.CorrespondenceAnalysis(), True)]
)
def test_brand_maps_can_be_bootstrapped(model, ticks):
    spread = mds.inference.bootstrap(model, planted_grid(ticks)[0], n_resamples=50)
    assert 0 < np.std(spread.replicates - spread.embedding) < 0.15 * np.std(spread.embedding)


@pytest.mark.parametrize("kind", [mds.PCA, mds.LDA, mds.FactorAnalysis, mds.CorrespondenceAnalysis])
def test_a_refit_leaves_nothing_of_the_last_fit(kind):
    model = kind().fit(np.exp(X), CLASSES)
    model.summary()
    fresh = kind().fit(np.exp(X.to_numpy()[:, ::-1]), CLASSES)
    assert str(model.fit(np.exp(X.to_numpy()[:, ::-1]), CLASSES).summary()) == str(fresh.summary())
    with pytest.raises(mds.InputError):
        model.fit(X * np.nan, CLASSES)
    with pytest.raises(NotFittedError):
        model.summary()


@pytest.mark.parametrize("kind", [mds.PCA, mds.FactorAnalysis])
def test_a_respondent_scores_the_same_in_a_sample_that_uses_less_of_the_scale(kind):
    answers = (3 + X).round().clip(1, 5)
    survey = mds.Questionnaire(answers, reverse=["b1"])
    model, content = kind().fit(survey), (answers > 1).all(axis=1)
    assert_allclose(model.transform(survey.subset(content)), model.transform(survey)[content])


def test_centred_answers_with_further_items_are_refused():
    model = mds.PCA().fit(mds.Questionnaire(X.iloc[:, :6], center_respondents=True))
    with pytest.raises(mds.InputError, match="Further items"):
        model.transform(mds.Questionnaire(X, center_respondents=True))


def test_labelled_classes_and_weights_follow_their_rows():
    table = X.rename("row {}".format)
    y, weights = pd.Series(CLASSES, table.index), pd.Series(np.arange(150), table.index)
    model = mds.LDA().fit(table, y[::-1], weights[::-1])
    assert_array_equal(model.embedding_, mds.LDA().fit(table, y, weights).embedding_)
    assert model.score(table, y[::-1]) == model.score(table, y)
