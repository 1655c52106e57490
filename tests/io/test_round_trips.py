"""A matrix survives every layout, separator and format that it can be written in."""

import csv
import io
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

import mdscale as mds

AWKWARD = ["=1+1", "+44", "-x", "@home", "'=a", "O'Neil", "a,b", 'say "hi"', "a;b", "Café", "牛奶"]
AWKWARD += ["NA", "Total", "#1 brand", "007", "Big Cola", "name", "Email", "Agree"]
SUFFIXES = [".csv", ".tsv", ".xlsx", ".parquet", ".json"]


@st.composite
def matrices(draw):
    words = st.sampled_from(AWKWARD) | st.text("bcdéßЖ", min_size=2, max_size=6)
    names = draw(st.lists(words, min_size=4, max_size=7, unique_by=str.casefold))
    n_pairs = len(names) * (len(names) - 1) // 2
    values = draw(st.lists(st.integers(1, 2000), min_size=n_pairs, max_size=n_pairs))
    return pd.DataFrame(squareform(np.array(values) / 100 + 0.005), names, names)


def rows_of(matrix, layout):
    names, n = list(matrix.index), len(matrix)
    cells = matrix.to_numpy().tolist()
    pairs = [[names[i], names[j], cells[i][j]] for i in range(n) for j in range(i)]
    return {
        "square": [["", *names], *([names[i], *cells[i]] for i in range(n))],
        "no corner": [names, *([names[i], *cells[i]] for i in range(n))],
        "header only": [names, *cells],
        "labels only": [[names[i], *cells[i]] for i in range(n)],
        "lower": [["", *names], *([names[i], *cells[i][: i + 1]] for i in range(n))],
        "dist": [["", *names[:-1]], *([names[i], *cells[i][:i]] for i in range(1, n))],
        "upper": [["", *names], *([names[i], *[""] * i, *cells[i][i:]] for i in range(n))],
        "upper, flush left": [["", *names], *([names[i], *cells[i][i:]] for i in range(n))],
        "pairs": [["first", "second", "distance"], *pairs],
        "bare pairs": pairs,
    }[layout]


LAYOUTS = ["square", "no corner", "header only", "labels only", "lower", "dist", "upper"]
LAYOUTS += ["upper, flush left", "pairs", "bare pairs"]


def assert_same(found, matrix):
    assert sorted(found.names) == sorted(matrix.index)
    ordered = found.to_pandas().loc[matrix.index, matrix.index]
    np.testing.assert_allclose(ordered, matrix, rtol=1e-14)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=8)
@given(
    matrices(), st.sampled_from([",.", ";,", ";.", "\t.", "\t,"]), st.sampled_from(["\n", "\r\n"])
)
def test_a_matrix_is_read_back_from_every_text_layout(layout, matrix, marks, line_end):
    matrix = matrix.rename(index={"'=a": "a="}, columns={"'=a": "a="})
    text = io.StringIO()
    csv.writer(text, delimiter=marks[0], lineterminator=line_end).writerows(
        [c if isinstance(c, str) else repr(c).replace(".", marks[1]) for c in row]
        for row in rows_of(matrix, layout)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matrix.csv")
        path.write_bytes(text.getvalue().encode())
        found = mds.read_dissimilarities(path, values="dissimilarity", decimal=marks[1])
    assert_same(found, matrix)


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=6)
@given(matrices())
def test_a_written_matrix_is_read_back_unchanged(suffix, matrix):
    values = matrix.to_numpy(copy=True)
    values[0, 1] = values[1, 0] = np.nan
    written = mds.Dissimilarities(values, matrix.index)
    with tempfile.TemporaryDirectory() as folder:
        mds.write_table(written, path := Path(folder, f"matrix{suffix}"))
        assert_same(mds.read_dissimilarities(path), written.to_pandas())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_written_coordinates_keep_their_names(tmp_path, suffix):
    names = [name for name in AWKWARD if name != "Total"] + ["Total"]
    points = np.random.default_rng(0).normal(size=(len(names), 2))
    frame = pd.DataFrame(points, pd.Index(names, name="name"), ["dim1", "dim2"])
    mds.write_table(frame, path := tmp_path / f"map{suffix}")
    found = mds.read_features(path)
    assert list(found.index) == names
    np.testing.assert_allclose(found, frame, rtol=1e-14)


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    frame = pd.DataFrame({"=A1": [1.0, -2.0]}, ["=1+1", "http://a.example"])
    mds.write_table(frame, tmp_path / "map.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "map.xlsx").active
    assert [(sheet[at].value, sheet[at].data_type) for at in ("A2", "B1")] == [
        ("=1+1", "s"),
        ("=A1", "s"),
    ]
    mds.write_table(frame, tmp_path / "map.csv")
    assert (tmp_path / "map.csv").read_text() == ",'=A1\n'=1+1,1\nhttp://a.example,-2\n"


def test_the_last_object_of_a_flush_left_triangle_may_be_named_total(tmp_path):
    (tmp_path / "m.csv").write_text(",A,B,C,Total\nA,0,1,1,1\nB,0,1,1\nC,0,1\nTotal,0\n")
    assert list(mds.read_dissimilarities(tmp_path / "m.csv").names) == ["A", "B", "C", "Total"]


def test_apostrophes_beside_quotation_marks_leave_the_separator_plain(tmp_path):
    names = ["'=a", 'say "hi"', "a;b", "Café"]
    matrix = pd.DataFrame(squareform(np.full(6, 0.015)), names, names)
    mds.write_table(matrix, tmp_path / "m.csv")
    assert_same(mds.read_dissimilarities(tmp_path / "m.csv"), matrix)


@pytest.mark.parametrize(
    ("layout", "names"),
    [
        ("dist", ["Big Cola", "-x", "007", "Total"]),
        ("labels only", ["007", "a;b", "Tea", "+44"]),
        ("labels only", ["7UP", "X", "Tea", "Mean"]),
        ("bare pairs", ["Cola", "Tea", "+44", "007"]),
        ("bare pairs", ["Tea", "# 1", "Cola", "Milk"]),
    ],
)
def test_objects_may_be_named_like_totals_numbers_or_comments(save, layout, names):
    matrix = pd.DataFrame(squareform(np.full(6, 0.015)), names, names)
    text = "\n".join(",".join(map(str, row)) for row in rows_of(matrix, layout))
    assert_same(mds.read_dissimilarities(save(text), values="dissimilarity"), matrix)
