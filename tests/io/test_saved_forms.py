"""Files as people and spreadsheets save them give the same result, or a refusal with a cause."""

import csv
import io
import unicodedata
import zipfile
from itertools import combinations
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import mdscale as mds
from mdscale.io import formats
from mdscale.io.formats import workbook
from mdscale.summary import quietly

INPUTS = Path(__file__).parents[1] / "inputs"
DISSIMILAR = {"values": "dissimilarity"}
SAMPLES = {
    "matrix.csv": {},
    "matrix_header_only.csv": {},
    "matrix_lower_nodiag.csv": DISSIMILAR,
    "matrix_upper_nodiag.csv": DISSIMILAR,
    "matrix_pairs.csv": {},
    "ratings_long.csv": DISSIMILAR,
    "ratings_stacked.csv": {},
    "ratings_wide.csv": DISSIMILAR,
    "survey.csv": {"layout": "questionnaire"},
    "survey_qualtrics_labels.csv": {},
    "survey_surveymonkey.csv": {},
    "cardsort_long.csv": {},
}


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def european(rows):
    rows = [["Étude, vague 3"], [], *rows[:4], [], *rows[4:], [], ["Source: panel"]]
    cells = [[cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in r] for r in rows]
    return as_text(cells, delimiter=";").encode("cp1252")


def worksheet(rows):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [["Wave 3"], [], *rows]:
        numbers = [float(c) if c.replace(".", "", 1).isdigit() else c or None for c in row]
        sheet.append([None, *numbers])
    book.save(content := io.BytesIO())
    return content.getvalue()


FORMS = {
    "european.csv": european,
    "offset.xlsx": worksheet,
    "unicode.txt": lambda rows: as_text(rows, delimiter="\t").encode("utf-16"),
    "hint.csv": lambda rows: "sep=|\n" + as_text(rows, delimiter="|", quoting=csv.QUOTE_ALL),
    "mac.csv": lambda rows: unicodedata.normalize("NFD", as_text(rows, lineterminator="\r")),
    "padded.csv": lambda rows: "# by R\n" + as_text([[*row, ""] for row in [*rows, ["", ""]]]),
}


def accented(text):
    return text.replace("Coffee", "Café").replace("Price", "Coût").replace("Gift", "Großes")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_saved_another_way_reads_the_same(save, name, form):
    rows = list(csv.reader(io.StringIO(accented((INPUTS / name).read_text(encoding="utf-8")))))
    expected = mds.read_dissimilarities(INPUTS / name, **SAMPLES[name])
    with quietly():
        found = mds.read_dissimilarities(save(FORMS[form](rows), form), **SAMPLES[name])
    assert list(found.names) == list(map(accented, expected.names))
    np.testing.assert_allclose(found.condensed, expected.condensed, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1\n2 3\n4 5 6\n", "1234"),
        ("0 1 2 4\n0 3 5\n0 6\n0\n", "1234"),
        ("A\nB,1\nC,2,3\nD,4,5,6\n", "ABCD"),
        ("   A  B  C\nB  1\nC  2  3\nD  4  5  6\n", "ABCD"),
        (",1,2,3,4\n1,0,1,2,4\n2,1,0,3,5\n3,2,3,0,6\n4,4,5,6,0\n", "1234"),
        ("1,2,3,4\n0,1,2,4\n1,0,3,5\n2,3,0,6\n4,5,6,0\n", "1234"),
        (",V1,V2,V3,V4\nA,0,1,2,4\nB,1,0,3,5\nC,2,3,0,6\nD,4,5,6,0\n", "ABCD"),
        (
            ",a,b,c,d,Total\nA,-,1,2,4,7\nB,1,-,3,5,9\nC,2,3,-,6,11\nD,4,5,6,-,15\nTotal,7,9,11,15,\n",
            "ABCD",
        ),
        (",A.x,B,C,X4\nA x,0,1,2,4\nB,1,0,3,5\nC,2,3,0,6\n4,4,5,6,0\n", ["A x", "B", "C", "4"]),
        (
            "4\nH sapiens \nP 1        1\nP 2        2 3\nGorilla    4 5 6\n",
            ["H sapiens", "P 1", "P 2", "Gorilla"],
        ),
        ("1 2 1\n1 3 2\n1 4 4\n2 3 3\n2 4 5\n3 4 6\n", "1234"),
    ],
)
def test_matrices_typed_by_hand(save, text, names):
    found = mds.read_dissimilarities(save(text), **DISSIMILAR)
    assert (list(found.names), list(found.condensed)) == (list(names), [1, 2, 4, 3, 5, 6])


def test_distances_that_count_up_are_not_taken_for_a_header(save):
    gaps = np.abs(np.subtract.outer(np.arange(120), np.arange(120)))
    found = mds.read_dissimilarities(save(as_text(gaps)))
    np.testing.assert_array_equal(found.to_numpy(), gaps)


@pytest.mark.parametrize(("separator", "mark"), [(";", "."), ("\t", ",")])
def test_a_mark_that_may_group_thousands_is_not_guessed(save, separator, mark):
    rows = [["", "A", "B", "C"], ["A", 0, "", ""], ["B", 856, 0, ""], ["C", f"1{mark}204", 70, 0]]
    path = save(as_text(rows, delimiter=separator))
    with pytest.raises(mds.InputError, match="decimal=','"):
        mds.read(path)
    assert mds.read(path, decimal=mark).data.condensed[1] == 1.204
    assert mds.read(path, decimal=".,".replace(mark, "")).data.condensed[1] == 1204


@pytest.mark.parametrize("late", ["3", "", "NA", "2.5", " 4 ", "70000"])
def test_a_big_file_reads_as_pandas_reads_it_whatever_comes_late(save, late):
    cells = np.random.default_rng(0).integers(1, 8, (3000, 4)).astype(str).astype(object)
    cells[2900, 2] = late
    path = save(pd.DataFrame(cells, columns=list("abcd")).assign(note='two\nlines, "quoted"'))
    found = mds.read_features(path, metric="euclidean")
    np.testing.assert_array_equal(found, pd.read_csv(path).iloc[:, :4])


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("1,2", "Line 4002 has 2 cells, 3 expected"),
        ("1,2,3,4", "Line 4002 has 4 cells, 3 expected"),
        ("1,2,x3", r"'x3' is not a number \(line 4002, column 'c'\)"),
        ('1,2,"3\n4,5,6', "Line 4002 cannot be split"),
    ],
)
def test_a_fault_deep_in_a_big_file_is_found_on_its_line(save, last, cause):
    with pytest.raises(mds.InputError, match=cause):
        mds.read_features(save("a,b,c\n" + "1,2,3\n3,1,2\n" * 2000 + last))


@pytest.mark.parametrize("name", ["matrix.xlsx", "survey.sav", "survey.dta", "matrix.csv"])
@pytest.mark.parametrize("share", [0.3, 0.9])
def test_a_truncated_file_is_refused(save, name, share):
    content = (INPUTS / name).read_bytes()
    with pytest.raises(mds.InputError, match=r"cut short|expected|do not match"):
        mds.read(save(content[: int(share * len(content))], name))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "sav", "dta", "parquet", "json"])
def test_an_empty_or_binary_file_is_refused(save, suffix):
    with pytest.raises(mds.InputError, match="empty"):
        mds.read(save(b"", f"data.{suffix}"))
    with pytest.raises(mds.InputError, match=r"binary|cannot be read as"):
        mds.read(save(np.random.default_rng(0).bytes(3000), f"data.{suffix}"))


def test_an_oversized_file_is_refused_unread(save, monkeypatch):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 100)
    with pytest.raises(mds.InputError, match="above the limit"):
        mds.read(INPUTS / "matrix.csv")


def test_a_workbook_counts_at_its_unpacked_size(save, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 100_000)
    path = save((INPUTS / "matrix.xlsx").read_bytes(), "small.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 200_000)
    with pytest.raises(mds.InputError, match=r"unpacked.*above the limit"):
        mds.read(path)


def test_a_sheet_is_chosen_by_name_or_number(save):
    path = save(worksheet(list(csv.reader((INPUTS / "matrix.csv").read_text().split()))), "a.xlsx")
    assert len(mds.read(path, sheet="data").data) == len(mds.read(path, sheet=2).data) == 8
    with pytest.raises(mds.InputError, match="'Sheet' and 'Data'"):
        mds.read(path, sheet="Results")


@pytest.mark.parametrize("spelling", ["COLA", "Cola."])
def test_one_name_spelt_in_two_ways_does_not_become_two_objects(save, spelling):
    text = (INPUTS / "ratings_long.csv").read_text().replace("Cola", spelling, 1)
    with pytest.raises(mds.InputError, match="spelt in two ways"):
        mds.read(save(text), **DISSIMILAR)


def test_a_category_typed_in_two_letter_cases_is_one_category():
    table = pd.DataFrame({"town": list("pqrstu"), "size": [1.5, 2.5, 4, 3.2, 7, 9.1]})
    table["area"] = ["north", "South", "North", "North", "", "South"]
    table["grade"] = ["a", "A", "a", "A", "a", "A"]
    found = mds.read_features(table, metric="gower")
    assert list(found["area"].cat.categories) == ["North", "South"]
    assert list(found["area"].cat.codes) == [0, 1, 0, 0, -1, 1]
    assert list(found["grade"]) == list(table["grade"])


def test_columns_that_disagree_on_the_decimal_mark_are_refused_by_the_cell(save):
    rows = [[f"Land {chr(65 + i)}", f"{i + 1}.000.816", i + 0.25, i * i + 0.5] for i in range(12)]
    with pytest.raises(mds.InputError, match=r"'1.000.816' .* decimal mark.* 'x' needs that"):
        mds.read(save(as_text([["land", "people", "x", "y"], *rows])))


SQUARE = ",A,B,C\nA,0,1,2\nB,1,0,3\nC,2,3,0\n"
SIMILAR = {"values": "similarity", "maximum": 9}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,distance\nA,B,1\nA,C,2\nB,C,3\n", {}),
        ("0,1,2\n0,1,2\n1,0,3\n2,3,0\n", {}),
        ("Drinks, wave 3, all adults, UK\n\n" + SQUARE, {}),
        (",0,1,2\n0,0,1,2\n1,1,0,3\n2,2,3,0\n", {}),
        ("name,a,b,distance\nAl,A,B,1\nAl,A,C,2\nAl,B,C,3\nBo,A,B,1\nBo,A,C,2\nBo,B,C,3\n", {}),
        ("2026\n" + SQUARE, {}),
        ("How far apart the three drinks are\n\n0 1 2\n1 0 3\n2 3 0\n", {}),
        (SQUARE + "\n" + SQUARE, {}),
        ("A,B,C,source\n9,0,0,1\n8,9,0,1\n7,6,9,1\n9,0,0,2\n8,9,0,2\n7,6,9,2\n", SIMILAR),
        (
            "1,1,2,1\n1,1,3,2\n1,2,3,3\n2,1,2,1\n2,1,3,2\n2,2,3,3\n",
            DISSIMILAR | {"layout": "ratings"},
        ),
    ],
)
def test_small_tables_that_resemble_other_layouts(save, text, options):
    assert list(mds.read_dissimilarities(save(text), **options).condensed) == [1, 2, 3]


@pytest.mark.parametrize("footer", ["Mean,2,2,2\nSD,1,1,1", "\n,2,2.33,2", "Total,6,7,6"])
def test_statistics_under_a_table_are_no_respondents(save, footer):
    path = save(f"id,a,b,c\n1,1,2,3\n2,2,1,1\n3,3,4,2\n{footer}\n")
    assert mds.read_questionnaire(path).values.shape == (3, 3)


def test_a_first_row_of_ranks_in_order_is_data(save):
    assert len(mds.read_features(save("1,2,3,4\n4,3,1,2\n2,1,4,3\n"))) == 3


def test_a_card_sort_of_three_columns_is_told_by_its_cells(save):
    rows = "".join(
        f"{i},{card},{j < 2 + i % 2}\n" for i in range(4) for j, card in enumerate("ABCD")
    )
    found = mds.read_card_sort(save("who,thing,heap\n" + rows)).dissimilarities()
    assert list(found.condensed) == [0, 0.5, 1, 0.5, 1, 0.5]


def test_an_spss_file_with_damaged_value_labels_is_refused(save):
    content = bytearray((INPUTS / "survey.sav").read_bytes())
    content[928] = 255  # The variable that a set of labels belongs to.
    with pytest.raises(mds.InputError, match="cannot be read as an SPSS file"):
        mds.read(save(bytes(content), "survey.sav"))


def test_an_empty_cell_leaves_categories_in_the_order_of_the_file(save):
    found = mds.read_features(save("x,area\n1,South\n2,\n3,North\n4,South\n"), metric="gower")
    assert list(found["area"].cat.categories) == ["South", "North"]


def test_empty_rows_and_cells_deep_in_a_big_file_of_text_are_missing(save):
    rows = "Agree,Disagree\nDisagree,Agree\n" * 1000
    found = mds.read_features(save(f"a,b\n{rows}\n,\nAgree,\n{rows}"))
    assert (len(found), found.isna().sum().tolist()) == (4001, [0, 1])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_an_accent_late_in_a_big_file_is_read(save, encoding):
    rows = [f"brand {i},1.5,{i}" for i in range(20_000)] + ["Crème brûlée à la café,2.5,3"]
    with quietly():
        found = mds.read_features(save("\n".join(["brand,x,y", *rows]), encoding=encoding))
    assert (found.index[-1], list(found)) == ("Crème brûlée à la café", ["x", "y"])


def test_text_in_an_old_stata_file_follows_the_encoding_given(save):
    path = save(pd.DataFrame({"brand": ["Café", "Tea"], "x": [1.5, 2]}), "a.dta", version=8)
    assert list(mds.read_features(path, encoding="utf-8").index) == ["Café", "Tea"]


def test_an_empty_line_within_a_qualtrics_header_makes_no_title(save):
    head = "Q1_1,Q1_2,Q1_3\nRate - A,Rate – B,Rate - C\n\n" + ",".join(['{"ImportId":1}'] * 3)
    assert mds.read(save(head + "\n1,2,3\n2,1,1\n3,3,2")).data.names == ("A", "B", "C")


@pytest.mark.parametrize("joint", ["-", " vs ", "_"])
def test_a_pair_may_stand_in_one_cell(save, joint):
    pairs = [joint.join(pair) for pair in combinations(["Ayr", "Bure", "Cam", "Dee"], 2)]
    table = pd.DataFrame({"pair": pairs, "distance": [3.0, 1, 4, 2, 5, 9]})
    found = mds.read(save(table)).data
    assert found.names == ("Ayr", "Bure", "Cam", "Dee")
    np.testing.assert_array_equal(found.condensed, table["distance"])
    raters = pd.concat([table.assign(judge=i, distance=table["distance"] + i) for i in (0, 2)])
    pooled = mds.read_dissimilarities(save(raters[["judge", "pair", "distance"]]))
    np.testing.assert_array_equal(pooled.condensed, table["distance"] + 1)


def test_utf_16_needs_no_byte_order_mark(save):
    assert list(mds.read(save(SQUARE, encoding="utf-16-le")).data.condensed) == [1, 2, 3]


def test_a_square_may_have_ids_after_its_labels(save):
    square = np.abs(np.subtract.outer(*[np.arange(5) ** 2] * 2)) / 10
    text = as_text(
        [[name, 900 + i, *row] for i, (name, row) in enumerate(zip("ABCDE", square, strict=True))]
    )
    np.testing.assert_array_equal(
        mds.read(save(text)).data.condensed, square[np.triu_indices(5, 1)]
    )


def test_facts_about_each_side_of_a_pair_are_no_respondents(save):
    x = dict(zip("ABCDEF", [0.5, 1.5, 4, 9, 11, 20], strict=True))
    rows = [[a, b, x[a], x[b], x[b] - x[a]] for a, b in combinations(x, 2)]
    path = save(as_text([["town_1", "town_2", "lon1", "lon2", "d"], *rows]))
    found = mds.read(path, values="dissimilarity")
    assert (found.layout, list(found.data.condensed)) == ("pairs", [row[-1] for row in rows])


@pytest.mark.parametrize(("is_padded", "is_named"), [(True, True), (False, True), (True, False)])
def test_a_pile_s_cards_may_each_have_a_cell(save, is_padded, is_named):
    piles = [[1, "hot", 1, 2, 3], [1, "cold", 4, 5], [2, "dear", 1, 2], [2, "cheap", 3, 4, 5]]
    piles += [[3, "mine", 1, 2, 3, 4], [3, "odd", 5]]
    piles = [[who, name * is_named, *cards] for who, name, *cards in piles]
    text = as_text([row + [""] * (6 - len(row)) * is_padded for row in piles])
    expected = np.array([0, 1, 2, 3, 1, 2, 3, 1, 2, 1]) / 3
    np.testing.assert_allclose(mds.read_dissimilarities(save(text)).condensed, expected)


def test_one_cell_that_is_no_pair_does_not_turn_a_list_of_pairs_into_features(save):
    pairs = ["-".join(pair) for pair in combinations(["Ayr", "Bure", "Cam", "Dee", "Eden"], 2)]
    table = pd.DataFrame({"pair": ["Ayr/Bury", *pairs[1:]], "distance": np.arange(1.0, 11)})
    with pytest.raises(mds.InputError, match=r"but for 'Ayr/Bury' \(line 2\)"):
        mds.read(save(table))


def test_columns_may_be_named_for_only_a_few_of_the_pairs():
    names = [f"{a}{b}ola" for a in "BCDFG" for b in "aeiouywh"]
    headers = [f"{names[i]}_{names[(i + step) % 40]}" for i in range(40) for step in (1, 2, 5)]
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 8, (30, 120)), columns=headers)
    found = mds.read(table, values="dissimilarity")
    assert (found.layout, sorted(found.data.names)) == ("ratings", sorted(names))
