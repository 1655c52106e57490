import numpy as np
import pytest
from sklearn.linear_model import Ridge

import mdscale as mds
from linear_data import low_rank, two_traits
from mdscale.learning import choose_components, effective_dof, vc_bound

NOISE_RULES = ["parallel", "marchenko-pastur"]


@pytest.mark.parametrize("rule", [*NOISE_RULES, "elbow"])
@pytest.mark.parametrize("standardize", [True, False])
def test_a_planted_rank_is_found(rule, standardize):
    assert choose_components(low_rank(300, 50, rank=5), rule, standardize=standardize) == 5


@pytest.mark.parametrize("rule", NOISE_RULES)
def test_noise_in_mixed_units_has_no_components_nine_times_in_ten(rule):
    tables = np.random.default_rng(0).normal(size=(20, 30, 27)) * np.logspace(0, 3, 27)
    assert sum(choose_components(table, rule) == 0 for table in tables) >= 18


@pytest.mark.parametrize("rule", NOISE_RULES)
def test_a_questionnaire_and_a_long_table_show_their_two_traits(rule):
    assert choose_components(mds.Questionnaire(two_traits()[0]), rule) == 2
    assert choose_components(two_traits(200_000)[0], rule) == 2


def test_the_cumulative_rule_agrees_with_pca():
    X = low_rank(80, 15)
    assert choose_components(X, "cumulative", share=0.95) == mds.PCA(0.95).fit(X).n_components_


def test_the_vc_term_has_its_known_values_and_never_falls():
    assert vc_bound([51, 6], 300) == pytest.approx([0.768, 0.335], abs=5e-4)
    assert (np.diff(vc_bound(np.arange(1, 5000), 300)) >= 0).all()


@pytest.mark.parametrize("shape", [(30, 5), (10, 40)])
def test_effective_dof_is_the_trace_of_the_ridge_hat_matrix(shape):
    X = 3 + low_rank(*shape)
    hat = Ridge(7.0).fit(X, np.eye(len(X))).predict(X)
    assert effective_dof(X, 7.0) == pytest.approx(np.trace(hat) - 1)
    assert effective_dof(X, 0) == min(shape[0] - 1, shape[1])


@pytest.mark.parametrize(
    "call",
    [
        lambda: vc_bound(0, 10),
        lambda: effective_dof(np.eye(3), -1),
        lambda: choose_components(np.eye(3), "kaiser"),
        lambda: choose_components(np.eye(3), "cumulative", share=90),
    ],
)
def test_bad_options_are_refused(call):
    with pytest.raises(mds.InputError):
        call()


@pytest.mark.parametrize("rule", ["parallel", "marchenko-pastur"])
@pytest.mark.parametrize(("missing", "correlation"), [(0.5, "pearson"), (0, "polychoric")])
def test_gaps_and_yes_or_no_answers_do_not_pass_for_components(rule, missing, correlation):
    rng = np.random.default_rng(0)
    noise, traits = rng.normal(size=(400, 12)), rng.normal(size=(400, 2)).repeat(6, axis=1)
    gaps = rng.random(noise.shape) < missing
    for latent, expected in (noise, 0), (noise + 1.5 * traits, 2):
        survey = mds.Questionnaire(np.where(gaps, np.nan, latent > 0.7), correlation=correlation)
        assert choose_components(survey, rule) == expected
