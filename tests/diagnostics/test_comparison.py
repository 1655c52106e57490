import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

import mdscale as mds
from linear_data import low_rank
from mdscale.cli import main
from mdscale.diagnostics import compare_methods

X = low_rank(60, 6)
Y = np.digitize(X[:, 0], [-1, 1])


def test_each_method_wins_at_what_it_minimises_and_the_maps_are_aligned():
    comparison = compare_methods(X, Y)
    table, maps = comparison.table, comparison.embeddings
    assert list(table.index) == ["pca", "lda", "classical", "metric", "nonmetric", "tsne"]
    assert (table["stress"].idxmin(), table["ordinal_stress"].idxmin()) == ("metric", "nonmetric")
    assert_allclose(maps["pca"], maps["classical"], atol=1e-8)
    for method, points in maps.items():
        assert table.loc[method, "stress"] == pytest.approx(mds.stress(pdist(X), points))
        assert_allclose(mds.procrustes(maps["metric"], points).aligned, points, atol=1e-8)
    assert len(mds.plot.methods(comparison).figure.axes) == 6
    plt.close("all")


def test_methods_that_cannot_take_the_data_are_left_out_with_a_note():
    values = pdist(X[:20])
    values[3] = np.nan
    comparison = compare_methods(mds.Dissimilarities(values))
    assert list(comparison.table.index) == ["metric", "nonmetric"]
    assert "PCA was left out" in str(comparison.summary())


def test_a_long_table_is_sampled_with_its_labels():
    comparison = compare_methods(X, Y, methods=["pca"], max_rows=25)
    rows = comparison.embeddings["pca"].index.astype(int) - 1
    assert len(rows) == 25
    assert list(comparison.labels) == list(Y[rows])


def test_the_command_prints_the_same_measures(tmp_path):
    file, image = tmp_path / "rows.csv", tmp_path / "maps.png"
    pd.DataFrame(X, columns=list("uvwxyz")).assign(kind=Y).to_csv(file, index=False)
    options = ["--classes", "kind", "--methods", "lda,metric", "--json", "--plot", str(image)]
    result = CliRunner().invoke(main, ["compare", str(file), *options])
    printed = {name: fit["stress"] for name, fit in json.loads(result.stdout)["methods"].items()}
    expected = compare_methods(X, Y, methods=["lda", "metric"]).table["stress"]
    assert printed == pytest.approx(expected.to_dict())
    assert image.exists()
    plt.close("all")


def test_labels_in_another_order_are_matched_by_name():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3))).rename(index="r{}".format)
    labels = table[0] > 0
    compared = mds.diagnostics.compare_methods(table, labels[::-1], methods=["pca"])
    assert compared.labels.tolist() == labels.tolist()
