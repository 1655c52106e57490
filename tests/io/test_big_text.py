"""Files too long for Python's splitter are read as short ones are."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

import mdscale as mds

N = 70
VALUES = np.random.default_rng(0).integers(1, 4000, N * (N - 1) // 2) / 8
NAMES = [f"Object {i}" for i in range(N)]
CODES = [*map(str, range(1, N)), "007"]
NAMED, NUMBERED = (pd.DataFrame(squareform(VALUES), n, n) for n in (NAMES, range(1, N + 1)))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (NAMED.to_csv(), NAMES),
        ("Distances\n\n" + NAMED.to_csv(lineterminator="\r\n") + "\r\n", NAMES),
        (NAMED.to_csv(index_label=False), NAMES),
        (NAMED.to_csv(header=False), NAMES),
        (NAMED.to_csv(sep=";", decimal=","), NAMES),
        (NAMED.assign(**{"": ""}).to_csv(), NAMES),
        (f"{N}\n" + NAMED.to_csv(sep="\t", header=False), NAMES),
        (f"{N}\n" + NAMED.set_axis(CODES).to_csv(sep="\t", header=False), CODES),
        (NUMBERED.to_csv(), NUMBERED.index),
        (NUMBERED.to_csv(index=False), NUMBERED.index),
        (NUMBERED.to_csv(index=False, header=False), NUMBERED.index),
    ],
    ids=range(11),
)
def test_a_long_matrix_is_read_exactly(save, text, names):
    found = mds.read_dissimilarities(save(text))
    assert list(found.names) == list(map(str, names))
    np.testing.assert_array_equal(found.condensed, VALUES)


@pytest.mark.parametrize("row", [3, 60])
def test_a_bad_cell_is_found_at_its_line(save, row):
    frame = NAMED.astype(object)
    frame.iloc[row, 5] = "1.2.3"
    with pytest.raises(mds.InputError, match=f"'1.2.3' is not a number .line {row + 4},"):
        mds.read_dissimilarities(save("Distances\n\n" + frame.to_csv()))


def test_written_numbers_and_labels_come_back_exactly(tmp_path):
    values = [[1e-300, 1 / 3], [np.nan, 2.0**70], [-np.inf, 0.0]]
    frame = pd.DataFrame(values, ['a "b"', "c,d", "e\nf"], ["x", "y,z"])
    for table in (frame, frame.assign(n=[1, -2, 3], text="p,q")):
        mds.write_table(table, tmp_path / "a.csv")
        back = pd.read_csv(tmp_path / "a.csv", index_col=0)
        pd.testing.assert_frame_equal(back, table, rtol=1e-15, atol=0)


def test_a_phylip_triangle_may_name_its_objects_by_numbers(save):
    found = mds.read_dissimilarities(save("3\n11\n12 5\n13 3 4\n"))
    assert (list(found.names), list(found.condensed)) == (["11", "12", "13"], [5, 3, 4])
