"""Background questions that are coded like the items."""

import re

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
        (CODES, {"Einverstanden": 1}),
        (CODES, {"D2": NOISE[:, 8] % 2 + 1}),
        (WORDS, {"Tranche d'âge": NOISE[:, 8]}),
        (WORDS, {"How old are you?": NOISE[:, 8]}),
        (WORDS, {"Wo": [f"{code} - {REGIONS[code]}" for code in NOISE[:, 8]]}),
        (WORDS, {"Web": np.where(NOISE[:, 8] > 3, 1, np.nan)}),
        (WORDS, {"Punkte": np.r_[1:12, 2:9, 14, 16].repeat(10)}),
    ],
)
def test_a_column_that_can_be_no_item_is_left_out(save, names, others):
    found = mds.read_questionnaire(save(survey(names, **others)))
    assert (list(found.names), found.findings) == (names, ())
    assert repr(next(iter(others))) in next(n for n in found.notes if n.startswith("Left out"))


@pytest.mark.parametrize(
    "declared",
    [{"variable_value_labels": {"s2": REGIONS}}, {"column_labels": {"s2": "Wie alt sind Sie?"}}],
    ids=["labels", "wording"],
)
def test_what_spss_declares_tells_background_even_among_unrelated_items(save, declared):
    path = save(survey(CODES, NOISE, s2=NOISE[:, 8]), "a.sav", **declared)
    assert list(mds.read_questionnaire(path).names) == CODES


@pytest.mark.parametrize(
    ("names", "others"),
    [
        (CODES, {"D4": NOISE[:, 8]}),
        (CODES, {"Q6": NOISE[:, 6], "Q7": NOISE[:, 7], "Q8": NOISE[:, 8]}),
        (CODES, {"D1": NOISE[:, 6] % 3 + 1, "D2": NOISE[:, 7], "D3": NOISE[:, 8] + 2}),
        (WORDS, {"D4": NOISE[:, 8]}),
        (WORDS, {"Wohngegend": NOISE[:, 8] % 3 + 1}),
    ],
)
def test_a_column_that_differs_in_two_ways_is_mapped_with_a_warning(save, names, others):
    path, odd = save(survey(names, **others)), next(iter(others))
    with pytest.warns(mds.MDSWarning) as caught:
        assert odd in mds.ClassicalMDS().fit(mds.read_questionnaire(path)).names_
    assert any(re.search(f"'{odd}'.*may be background.*--columns", str(w.message)) for w in caught)
    assert not mds.read_questionnaire(path, columns=[*names, odd]).findings


@pytest.mark.parametrize(("names", "values"), [(WORDS, RATED), (CODES, NOISE)])
def test_a_column_that_differs_in_one_way_is_mapped_with_a_note(save, names, values):
    found = mds.read_questionnaire(save(survey(names, values, Gegend=NOISE[:, 8])))
    assert (found.names[-1], found.findings) == ("Gegend", ())
    assert any("Beside the items, 'Gegend'" in note for note in found.notes)


@pytest.mark.parametrize(
    ("cells", "declared"),
    [
        (NOISE[:, 8] // 4 + 1, {}),
        (NOISE[:, 8], {"column_labels": {"Q6": "How happy are you with your income?"}}),
        (NOISE[:, 8], {"variable_measure": dict.fromkeys(CODES, "ordinal") | {"Q6": "nominal"}}),
        (
            NOISE[:, 8] % 3 + 1,
            {"variable_value_labels": {"Q6": {1: "Worse", 2: "Same", 3: "Better"}}},
        ),
    ],
    ids=["floor", "wording", "measure", "labels"],
)
def test_a_single_question_of_a_small_survey_stays(save, cells, declared):
    path = save(survey(CODES, Q6=cells)[:40], "a.sav", **declared)
    assert list(mds.read_questionnaire(path).names) == [*CODES, "Q6"]


def test_an_item_named_income_stays_although_nobody_gave_its_lowest_answer(save):
    found = mds.read_questionnaire(save(survey(WORDS, Income=RATED[:, 8].clip(2))))
    assert found.names[-1] == "Income"


@pytest.mark.parametrize("offset", [5, 7, 17])
@pytest.mark.parametrize("n_moved", [2, 6])
def test_a_battery_with_shifted_codes_is_read_as_if_they_were_not(save, offset, n_moved):
    names = [f"Q{6 if i < n_moved else 5}_{i}" for i in range(8)]
    plain = survey(names).mask(NOISE[:, :8] == 1).assign(years=NOISE[:, 8] + 17)
    moved = plain + [offset * name.startswith("Q6") for name in plain]
    found, expected = (
        mds.read_questionnaire(save(frame), center_respondents=True) for frame in (moved, plain)
    )
    assert list(found.names) == names
    np.testing.assert_array_equal(found.correlations(), expected.correlations())
    assert any(f"codes {1 + offset} to {5 + offset}" in note for note in found.notes)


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
