import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris
from sklearn.linear_model import Lasso, LinearRegression, Ridge, RidgeClassifier
from sklearn.manifold import TSNE
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import mdscale as mds
from linear_data import low_rank
from mdscale.learning import diagnose, regularization_path, select_components, vc_bound


def test_selection_finds_the_components_that_predict():
    X = low_rank(200, 30, rank=4)
    y = mds.PCA(4).fit_transform(X).sum(axis=1)
    choice = select_components(mds.PCA(), LinearRegression(), X, y, candidates=[1, 2, 4])
    assert choice.best == 4
    assert choice.test_score > 0.95 > 0.1 > choice.baseline_score
    assert_allclose(choice.table["vc_term"], vc_bound([2, 3, 5], 120))
    assert_allclose(choice.table["structural_risk"], choice.table.eval("training_error + vc_term"))
    assert "4 by cross-validation" in str(choice.summary())


def test_random_labels_stay_at_chance_among_5000_screened_features():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(160, 5000)), np.arange(160) % 2
    choice = select_components(mds.PCA(), RidgeClassifier(), X, y, screen=50, candidates=[2, 10])
    assert choice.table["training_error"].max() < 0.15
    assert choice.table["cv_score"].max() < 0.62
    assert abs(choice.test_score - 0.5) < 0.16


def test_lda_is_tried_only_up_to_its_limit_and_any_scorer_works():
    X, y = load_iris(return_X_y=True)
    choice = select_components(mds.LDA(), mds.LDA(), X, y, scoring="neg_log_loss")
    assert list(choice.table.index) == [1, 2]
    assert choice.baseline_score < choice.test_score < 0


def test_a_reducer_that_cannot_place_new_rows_is_refused():
    with pytest.raises(mds.InputError, match="transform"):
        select_components(TSNE(), RidgeClassifier(), *load_iris(return_X_y=True))


def test_learning_curves_tell_bias_from_variance():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    noisy = X[:, 0] + rng.normal(size=300) > 0
    assert diagnose(RidgeClassifier(), X, X[:, 0] * X[:, 1] > 0).verdict == "bias"
    assert diagnose(DecisionTreeClassifier(random_state=0), X, noisy).verdict == "variance"
    assert diagnose(RidgeClassifier(), X, noisy, target=0.75).verdict == "balanced"


def test_rows_sorted_by_class_do_not_spoil_the_small_training_sets():
    diagnosis = diagnose(mds.LDA(), *load_iris(return_X_y=True))
    assert diagnosis.table["validation_score"].min() > 0.9
    assert "balanced" in str(diagnosis.summary())


@pytest.mark.parametrize(("penalty", "peer"), [("l2", Ridge), ("l1", Lasso)])
def test_the_path_agrees_with_scikit_learn(penalty, peer):
    X = low_rank(80, 6)
    y = X[:, 0] - X[:, 1] + np.random.default_rng(1).normal(size=80)
    path = regularization_path(X, y, penalty, alphas=[1.0, 0.1], cv=KFold(4))
    for alpha, row in path.table.iterrows():
        model = make_pipeline(StandardScaler(), peer(alpha))
        expected = cross_val_score(model, X, y, cv=KFold(4)).mean()
        assert row["validation_score"] == pytest.approx(expected, abs=1e-3)
        assert_allclose(path.coefficients.loc[alpha], model.fit(X, y)[-1].coef_, atol=2e-3)
    assert path.table["effective_dof"].is_monotonic_decreasing


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_lasso_path_keeps_the_features_that_tell_classes_apart(n_classes):
    y = np.arange(150) % n_classes
    X = np.random.default_rng(0).normal(size=(150, 40))
    X[np.arange(150), y] += 4
    path = regularization_path(X, np.array(list("abc"))[y], "l1")
    best = path.table.loc[path.best]
    assert best["validation_score"] > 0.95
    assert best["effective_dof"] < 8
    assert path.table["effective_dof"].iloc[-1] == 0
    assert "Accuracy" in str(path.summary())


def test_a_class_too_rare_for_the_folds_is_named():
    with pytest.raises(mds.InputError, match="'rare'"):
        diagnose(RidgeClassifier(), low_rank(30, 2), ["a", "b"] * 14 + ["rare"] * 2)


@pytest.mark.parametrize(
    "run",
    [
        lambda X, y: diagnose(Ridge(), X, y),
        lambda X, y: select_components(mds.PCA(), Ridge(), X, y),
        lambda X, y: regularization_path(X, y, task="regression"),
    ],
)
def test_rows_that_no_model_can_fit_are_bad_input(run):
    X = low_rank(40, 3)
    for table, y in [(abs(X) * np.inf, X[:, 0]), (X[:, 0], X[:, 0]), (X, np.ones(40))]:
        with pytest.raises(mds.InputError):
            run(table, y)


def test_labels_may_mix_numbers_and_text():
    X = low_rank(40, 3)
    mixed, text = (diagnose(RidgeClassifier(), X, [one, "a"] * 20) for one in (1, "1"))
    assert repr(mixed) == repr(text) == repr(text.summary())


def test_folds_take_a_generator_as_the_estimators_do():
    X = np.random.default_rng(0).normal(size=(40, 3))
    paths = [
        regularization_path(X, X[:, 0], random_state=np.random.default_rng(1)).table
        for _ in range(2)
    ]
    assert paths[0].equals(paths[1])
