"""Background questions that are coded like the items."""

import numpy as np
import pandas as pd
import pytest

import mdscale as mds

N = 200
RNG = np.random.default_rng(0)
SCORES = RNG.normal(size=(N, 1)) + RNG.normal(size=(N, 9)) * 0.8
RATED = np.clip(np.rint(3 + SCORES), 1, 5)
NOISE = RNG.integers(1, 6, (N, 9))
WORDS = ["Preis", "Auswahl", "Personal", "Tempo", "Lage", "Ware", "Kasse", "Parken"]
CODES = [f"Q5_{i}" for i in range(1, 9)]
REGIONS = dict(enumerate(["Nord", "Süd", "Ost", "West", "Mitte"], 1))


def survey(names, values=RATED, **others):
    return pd.DataFrame(values[:, :8], columns=names).assign(**others)


@pytest.mark.parametrize(
    ("names", "others"),
    [
        (CODES, {"D4": NOISE[:, 8]}),
        (CODES, {"Q6": NOISE[:, 6], "Q7": NOISE[:, 7], "Q8": NOISE[:, 8]}),
        (CODES, {"Einverstanden": 1}),
        (CODES, {"D1": NOISE[:, 6] % 3 + 1, "D2": NOISE[:, 7], "D3": NOISE[:, 8] + 2}),
        (WORDS, {"D4": NOISE[:, 8]}),
        (WORDS, {"Wohngegend": NOISE[:, 8] % 3 + 1}),
        (WORDS, {"Tranche d'âge": NOISE[:, 8]}),
        (WORDS, {"Web": np.where(NOISE[:, 8] > 3, 1, np.nan)}),
    ],
)
def test_a_column_that_differs_from_the_items_in_two_ways_is_left_out(save, names, others):
    found = mds.read_questionnaire(save(survey(names, **others)))
    assert (list(found.names), found.findings) == (names, ())
    assert repr(next(iter(others))) in next(n for n in found.notes if n.startswith("Left out"))


@pytest.mark.parametrize(
    "declared",
    [
        {"variable_value_labels": {"s2": REGIONS}},
        {"variable_measure": dict.fromkeys(CODES, "ordinal") | {"s2": "nominal"}},
        {"column_labels": {"s2": "Wie alt sind Sie?"}},
    ],
    ids=["labels", "measure", "wording"],
)
def test_what_spss_declares_tells_background_even_among_unrelated_items(save, declared):
    path = save(survey(CODES, NOISE, s2=NOISE[:, 8]), "a.sav", **declared)
    assert list(mds.read_questionnaire(path).names) == CODES


@pytest.mark.parametrize(("names", "values"), [(WORDS, RATED), (CODES, NOISE)])
def test_a_column_that_differs_in_one_way_is_mapped_with_a_warning(save, names, values):
    path = save(survey(names, values, Gegend=NOISE[:, 8]))
    with pytest.warns(mds.MDSWarning, match="'Gegend'.*may be background.*--columns"):
        assert "Gegend" in mds.ClassicalMDS().fit(mds.read_questionnaire(path)).names_
    assert not mds.read_questionnaire(path, columns=[*names, "Gegend"]).findings


def test_a_single_question_that_correlates_with_the_items_is_one(save):
    found = mds.read_questionnaire(save(survey(CODES, overall=RATED[:, 8])))
    assert (found.names[-1], found.findings) == ("overall", ())


def test_an_underscore_sets_no_item_apart_from_items_in_words(save):
    found = mds.read_questionnaire(save(survey(WORDS, NOISE, value_for_money=NOISE[:, 8])))
    assert (len(found.names), found.findings) == (9, ())


def test_a_weak_row_of_a_battery_is_an_item(save):
    found = mds.read_questionnaire(save(survey(CODES, Q5_9=NOISE[:, 8])))
    assert (len(found.names), found.findings) == (9, ())


def test_a_second_battery_on_a_longer_scale_stays(save):
    longer = {f"Q6_{i}": np.clip(np.rint(4 + 1.5 * SCORES[:, i]), 1, 7) for i in range(3)}
    found = mds.read_questionnaire(save(survey(CODES, **longer)))
    assert (len(found.names), found.findings) == (11, ())
