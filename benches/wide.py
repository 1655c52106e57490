"""Every feature that no other benchmark times, at a usual size and at ten times that size.

Arguments choose features by how their names begin, as in ``python benches/wide.py read plot``.
The data are simulated. Ten times the objects is a hundred times the pairs.
"""

# The tables read best with one entry to a line.
# ruff: noqa: E501

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pyreadstat
from scipy import sparse, spatial
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist, squareform
from sklearn import decomposition, manifold, metrics, model_selection
from sklearn.impute import KNNImputer
from sklearn.linear_model import Ridge, RidgeCV

import mdscale as mds
import plain
from harness import median_seconds, print_table
from mdscale import diagnostics, inference, learning, plot

Matrix, ORDINAL = mds.Dissimilarities, mds.NonMetricMDS()


class Inputs:
    """The inputs of one size. Each is made from ``RECIPES`` when it is first used."""

    def __init__(self, n: int, folder: Path) -> None:
        self.n, self.folder = n, folder

    def __getattr__(self, name: str):
        stem, _, ending = name.partition(".")
        if ending:
            made = self.folder / f"{self.n}-{name}"
            WRITERS[ending](getattr(self, stem), made)
        else:
            made = RECIPES[name](self, np.random.default_rng(list(name.encode())))
        setattr(self, name, made)
        return made

    def file(self, name: str) -> Path:
        """A file such as ``survey.sav``, which holds the input of that name."""
        return getattr(self, name)

    def out(self, ending: str) -> Path:
        return self.folder / f"out.{ending}"


def named(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{i}" for i in range(count)]


def rated(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (4 + values + rng.normal(size=values.shape)).round().clip(1, 7)


def long_table(**levels: Sequence) -> pd.DataFrame:
    return pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def drawn(picture, inputs: Inputs) -> None:
    plot.save(picture(inputs), inputs.out("png"))
    plt.close("all")


def numpy_stress(values: np.ndarray, points: np.ndarray) -> float:
    distances = pdist(points)[np.argsort(values)]
    return np.linalg.norm(distances - isotonic_regression(distances).x) / np.linalg.norm(distances)


def pandas_card_sort(path: Path) -> np.ndarray:
    rows = pd.read_csv(path)
    rows["group"] = pd.factorize(rows["group"])[0]
    piles = rows.pivot(index="participant", columns="card", values="group").to_numpy(float)
    first, second = (piles[:, side] for side in np.triu_indices(piles.shape[1], 1))
    return np.nanmean(np.sign(np.abs(first - second)), axis=0)


def numpy_pairs(square: np.ndarray, points: np.ndarray, names: pd.Index) -> pd.DataFrame:
    """The labelled pairs of a non-metric map, with their disparities and residuals."""
    values, distances = squareform(square, checks=False), pdist(points)
    order, disparities = np.lexsort((distances, values)), np.empty(len(values))
    disparities[order] = isotonic_regression(distances[order]).x
    first, second = np.triu_indices(len(names), 1)
    return pd.DataFrame({"first": names.take(first), "second": names.take(second), "dissimilarity": values,
                         "distance": distances, "disparity": disparities, "residual": distances - disparities})  # fmt: skip


def numpy_measures(X: np.ndarray, points: np.ndarray) -> list[float]:
    """Stress-1, R², trustworthiness and continuity."""
    distances = pdist(points)[np.argsort(pdist(X))]
    disparities = isotonic_regression(distances).x
    stress = np.linalg.norm(distances - disparities) / np.linalg.norm(distances)
    local = manifold.trustworthiness(X, points), manifold.trustworthiness(points, X)
    return [stress, np.corrcoef(distances, disparities)[0, 1] ** 2, *local]


# fmt: off
RECIPES = {
    "X": lambda d, r: r.normal(size=(d.n, 3)) @ r.normal(size=(3, 20)) + r.normal(size=(d.n, 20)),
    "y": lambda d, r: d.X[:, 0] + r.normal(size=d.n),
    "groups": lambda d, r: r.choice(["North", "South", "West"], d.n),
    "table": lambda d, r: pd.DataFrame(d.X, named("row", d.n), named("x", 20)),
    "positive": lambda d, r: np.abs(d.X),
    "binary": lambda d, r: d.X > 0,
    "mixed": lambda d, r: d.table.assign(region=d.groups),
    "places": lambda d, r: r.uniform(-80, 80, (d.n, 2)),
    "words": lambda d, r: sparse.random_array((d.n, 5000), density=0.01, rng=r, format="csr"),
    "values": lambda d, r: pdist(d.X, "cityblock"),
    "square": lambda d, r: squareform(d.values),
    "similar": lambda d, r: np.corrcoef(d.X),
    "D": lambda d, r: Matrix(d.values, d.table.index),
    "gappy": lambda d, r: Matrix(np.where(r.random(len(d.values)) < 0.1, np.nan, d.values)),
    "matrix": lambda d, r: d.D.to_pandas().round(3),
    "pairs": lambda d, r: d.matrix.where(np.tri(d.n, k=-1, dtype=bool)).stack().dropna()
        .rename_axis(["first", "second"]).rename("distance").reset_index(),
    "flows": lambda d, r: d.square * r.uniform(0.8, 1.2, d.square.shape),
    "survey": lambda d, r: pd.DataFrame(rated(d.X / 2, r), columns=named("q", 20)),
    "Q": lambda d, r: mds.Questionnaire(d.survey),
    "judged": lambda d, r: rated(np.tile(pdist(r.normal(size=(12, 2))) - 2, (d.n, 1)), r),
    "ratings": lambda d, r: pd.DataFrame(d.judged, columns=[
        f"{a}_{b}" for i, a in enumerate("ABCDEFGHIJKL") for b in "ABCDEFGHIJKL"[i + 1:]]),
    "cube": lambda d, r: rated(np.tile(r.normal(size=(10, 12)), (d.n, 1, 1)), r),
    "grid": lambda d, r: long_table(id=range(d.n), brand=named("Brand ", 10)).join(
        pd.DataFrame(d.cube.reshape(-1, 12), columns=named("trait", 12))),
    "cards": lambda d, r: long_table(participant=range(d.n), card=named("Card ", 30)).assign(
        group=r.choice(named("Pile ", 5), 30 * d.n)),
    "model": lambda d, r: mds.NonMetricMDS(n_init=1).fit(d.table),
    "classical": lambda d, r: mds.ClassicalMDS().fit(d.table),
    "points": lambda d, r: d.X[:, :2],
    "new": lambda d, r: d.table + r.normal(size=d.X.shape),
    "pca": lambda d, r: mds.PCA().fit(d.table),
    "projection": lambda d, r: decomposition.PCA(2).fit(d.table),
    "indscal": lambda d, r: mds.INDSCAL().fit(mds.Ratings(d.judged)),
    "waves": lambda d, r: [mds.pairwise(d.X + r.normal(size=d.X.shape) / 2) for _ in range(4)],
    "dynamic": lambda d, r: mds.DynamicMDS(n_init=1).fit(d.waves),
    "drift": lambda d, r: mds.DriftMDS(values="dissimilarity", n_init=1).fit(d.flows),
    "items": lambda d, r: mds.NonMetricMDS().fit(d.Q),
    "spread": lambda d, r: inference.bootstrap(d.items, d.Q, 200),
    "segments": lambda d, r: inference.compare_groups(ORDINAL, d.Q, d.groups, 99),
    "methods": lambda d, r: diagnostics.compare_methods(d.X),
    "diagnosis": lambda d, r: learning.diagnose(Ridge(), d.X, d.y),
    "path": lambda d, r: learning.regularization_path(d.X, d.y),
}
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=table.index.dtype.kind != "i"),
    "xlsx": lambda table, path: mds.write_table(table.rename_axis("id"), path),
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "json": mds.write_table,
    "dist": lambda table, path: path.write_text(f"{len(table)}\n" + table.to_csv(sep="\t", header=False)),
    "mds": mds.save,
}
PANDAS = {"csv": pd.read_csv, "xlsx": partial(pd.read_excel, engine="calamine"),
          "parquet": pd.read_parquet, "sav": pd.read_spss, "dta": pd.read_stata}
EXPORTS = {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet", "json": "to_json"}
METRICS = {"euclidean": "X", "cityblock": "X", "cosine": "X", "correlation": "X", "chebyshev": "X",
           "jaccard": "binary", "hamming": "binary", "braycurtis": "positive"}
cli = partial(command, "-m", "mdscale")

# The usual size and its unit → name → our call, and perhaps a peer's name and call.
FEATURES = {
    (2000, "respondents"): {
        **{f"read survey.{e}": (lambda d, e=e: mds.read_questionnaire(d.file(f"survey.{e}")).dissimilarities(), "pandas, with corr",
                                lambda d, e=e: np.sqrt(2 - 2 * PANDAS[e](d.file(f"survey.{e}")).corr())) for e in PANDAS},
        "read table.csv": (lambda d: mds.read_features(d.file("table.csv")), "pandas", lambda d: pd.read_csv(d.file("table.csv"), index_col=0)),
        "read grid.csv": (lambda d: mds.read_brand_grid(d.file("grid.csv")).table(), "pandas, with pivot and means",
                          lambda d: pd.read_csv(d.file("grid.csv")).pivot(index="id", columns="brand").mean()),
        "read cards.csv": (lambda d: mds.read_card_sort(d.file("cards.csv")).dissimilarities(), "pandas, with pivot and pairs", lambda d: pandas_card_sort(d.file("cards.csv"))),
        "read ratings.csv": (lambda d: mds.read_ratings(d.file("ratings.csv"), values="dissimilarity").dissimilarities(), "pandas, with means",
                             lambda d: pd.read_csv(d.file("ratings.csv")).mean()),
        **{f"write {e}": (lambda d, e=e: mds.write_table(d.table.iloc[:, :2], d.out(e)), "pandas",
                          lambda d, e=e: getattr(d.table.iloc[:, :2], EXPORTS[e])(d.out(e))) for e in EXPORTS},
        "Questionnaire": (lambda d: mds.Questionnaire(d.survey).dissimilarities(), "pandas", lambda d: d.survey.corr()),
        "Ratings": (lambda d: mds.Ratings(d.judged).dissimilarities(), "NumPy", lambda d: plain.pooled_ratings(d.judged)),
        "BrandGrid": (lambda d: mds.BrandGrid(d.cube).dissimilarities(), "NumPy", lambda d: plain.brand_distances(d.cube)),
        "PCA": (lambda d: mds.PCA().fit_transform(d.X), "scikit-learn", lambda d: decomposition.PCA(2).fit_transform(d.X)),
        "PCA sparse": (lambda d: mds.PCA().fit_transform(d.words), "scikit-learn", lambda d: decomposition.PCA(2).fit_transform(d.words)),
        "CorrespondenceAnalysis": (lambda d: mds.CorrespondenceAnalysis().fit(d.positive), "NumPy", lambda d: plain.correspondence(d.positive)),
        "procrustes": (lambda d: mds.procrustes(d.points, d.places), "SciPy", lambda d: spatial.procrustes(d.points, d.places)),
        "inference.bootstrap": (lambda d: inference.bootstrap(ORDINAL, d.Q),),
        "inference.bootstrap waves, 100": (lambda d: inference.bootstrap(mds.DynamicMDS(), [d.Q.subset(d.groups == g) for g in np.unique(d.groups)], 100),),
        "inference.compare_groups": (lambda d: inference.compare_groups(ORDINAL, d.Q, d.groups),),
        "inference.permutation_test survey, 99": (lambda d: inference.permutation_test(ORDINAL, d.Q, 99),),
        "learning.effective_dof": (lambda d: learning.effective_dof(d.X, 1.0), "NumPy SVD", lambda d: np.linalg.svdvals(d.X - d.X.mean(0))),
        "learning.choose_components": (lambda d: learning.choose_components(d.X),),
        "learning.select_components": (lambda d: learning.select_components(mds.PCA(), Ridge(), d.X, d.y),),
        "learning.diagnose": (lambda d: learning.diagnose(Ridge(), d.X, d.y), "scikit-learn", lambda d: model_selection.learning_curve(Ridge(), d.X, d.y, train_sizes=np.linspace(0.2, 1, 5), shuffle=True)),
        "learning.regularization_path": (lambda d: learning.regularization_path(d.X, d.y), "scikit-learn", lambda d: RidgeCV(np.geomspace(0.01, 1e4, 20), cv=5).fit(d.X, d.y)),
        "learning.recommend": (lambda d: learning.recommend(d.X, d.groups),),
        "report survey": (lambda d: mds.report(d.items, d.out("html"), data=d.Q, bootstrap=d.spread),),
        "cli map survey.sav --report": (lambda d: cli("map", d.file("survey.sav"), "--layout", "questionnaire", "--report", d.out("html")),),
    },
    (100, "objects"): {
        "read matrix.csv": (lambda d: mds.read_dissimilarities(d.file("matrix.csv")), "pandas", lambda d: squareform(pd.read_csv(d.file("matrix.csv"), index_col=0))),
        "read matrix.dist": (lambda d: mds.read_dissimilarities(d.file("matrix.dist")), "pandas", lambda d: squareform(pd.read_table(d.file("matrix.dist"), skiprows=1, header=None, index_col=0))),
        "read matrix.json": (lambda d: mds.read_dissimilarities(d.file("matrix.json")), "json", lambda d: np.array(json.loads(d.file("matrix.json").read_bytes())["values"])),
        "read pairs.csv": (lambda d: mds.read_dissimilarities(d.file("pairs.csv")), "pandas", lambda d: pd.read_csv(d.file("pairs.csv")).pivot(index="first", columns="second")),
        "write matrix.csv": (lambda d: mds.write_table(d.matrix, d.out("csv")), "pandas", lambda d: d.matrix.to_csv(d.out("csv"))),
        "Dissimilarities frame": (lambda d: Matrix(d.matrix), "SciPy", lambda d: plain.condensed(d.matrix[d.matrix.index].to_numpy())),
        "Dissimilarities.from_pairs": (lambda d: Matrix.from_pairs(d.pairs), "pandas", lambda d: d.pairs.pivot(index="first", columns="second")),
        "Dissimilarities.from_similarities": (lambda d: Matrix.from_similarities(d.similar), "SciPy", lambda d: plain.condensed(d.similar.max() - d.similar)),
        "Dissimilarities.from_correlations": (lambda d: Matrix.from_correlations(d.similar), "SciPy", lambda d: plain.condensed(2 - 2 * d.similar) ** 0.5),
        "Dissimilarities.impute": (lambda d: d.gappy.impute(), "scikit-learn", lambda d: KNNImputer().fit_transform(d.gappy.to_numpy())),
        "classical lingoes": (lambda d: mds.ClassicalMDS(correction="lingoes").fit(d.D), "NumPy", lambda d: plain.lingoes_map(d.square)),
        "classical cailliez": (lambda d: mds.ClassicalMDS(correction="cailliez").fit(d.D),),
        "transform classical": (lambda d: d.classical.transform(d.new), "scikit-learn PCA", lambda d: d.projection.transform(d.new)),
        "transform non-metric": (lambda d: d.model.transform(d.new),),
        "stress": (lambda d: mds.stress(d.D, d.points, "ordinal"), "SciPy", lambda d: numpy_stress(d.values, d.points)),
        "split_asymmetric": (lambda d: mds.split_asymmetric(d.flows),),
        "space_time_dissimilarities": (lambda d: mds.space_time_dissimilarities(d.waves),),
        "save": (lambda d: mds.save(d.model, d.out("mds")), "joblib", lambda d: joblib.dump(d.model, d.out("joblib"))),
        "load": (lambda d: mds.load(d.file("model.mds")),),
        "summary": (lambda d: str(d.model.summary()),),
        "diagnostics.fit_measures": (lambda d: diagnostics.fit_measures(d.model), "scikit-learn, SciPy", lambda d: numpy_measures(d.X, d.points)),
        "diagnostics.shepard": (lambda d: diagnostics.shepard(d.model), "SciPy, pandas", lambda d: numpy_pairs(d.square, d.points, d.table.index)),
        "diagnostics.fit_properties": (lambda d: diagnostics.fit_properties(d.model, d.table),),
        "diagnostics.choose_dimensions": (lambda d: diagnostics.choose_dimensions(ORDINAL, d.D),),
        "diagnostics.compare_methods": (lambda d: diagnostics.compare_methods(d.X, d.groups),),
        "diagnostics.review": (lambda d: diagnostics.review(d.model),),
        "diagnostics.align": (lambda d: diagnostics.align(d.model, d.classical),),
        "diagnostics.turn": (lambda d: diagnostics.turn(d.model, "row1"),),
        "diagnostics.standardize": (lambda d: diagnostics.standardize(d.model),),
    },
    (300, "rows"): {
        **{f"pairwise {m}": (lambda d, m=m, x=x: mds.pairwise(getattr(d, x), m), "SciPy",
                             lambda d, m=m, x=x: pdist(getattr(d, x), m)) for m, x in METRICS.items()},
        **{f"pairwise sparse {m}": (lambda d, m=m: mds.pairwise(d.words, m), "scikit-learn",
                                    lambda d, m=m: metrics.pairwise_distances(d.words, metric=m)) for m in ("euclidean", "manhattan", "cosine")},
        **{f"pairwise sparse {m}": (lambda d, m=m: mds.pairwise(d.words, m),) for m in ("jaccard", "braycurtis")},
        "pairwise gower": (lambda d: mds.pairwise(d.mixed, "gower"), "SciPy", lambda d: plain.gower(d.mixed)),
        "pairwise haversine": (lambda d: mds.pairwise(d.places, "haversine"), "scikit-learn", lambda d: metrics.pairwise.haversine_distances(np.radians(d.places))),
    },
    (10, "objects"): {
        "inference.jackknife": (lambda d: inference.jackknife(ORDINAL, d.D),),
        "inference.permutation_test matrix, 99": (lambda d: inference.permutation_test(ORDINAL, d.D, 99),),
    },
    (20, "objects"): {
        **{f"plot.{name}": (partial(drawn, picture),) for name, picture in {
            "map": lambda d: plot.map(d.model, groups=d.groups),
            "shepard": lambda d: plot.shepard(d.model),
            "scree": lambda d: plot.scree(d.classical),
            "stress_per_point": lambda d: plot.stress_per_point(d.model),
            "procrustes": lambda d: plot.procrustes(d.model, d.classical),
            "biplot": lambda d: plot.biplot(d.pca),
            "loadings": lambda d: plot.loadings(d.pca),
            "trajectories": lambda d: plot.trajectories(d.dynamic),
            "drift": lambda d: plot.drift(d.drift),
            "methods": lambda d: plot.methods(d.methods),
        }.items()},
        "report": (lambda d: mds.report(d.model, d.out("html")),),
        "cli map": (lambda d: cli("map", d.file("matrix.csv")), "import sklearn.manifold", lambda d: command("-c", "import sklearn.manifold")),
        "cli matrix": (lambda d: cli("matrix", d.file("matrix.csv")),),
        "cli place": (lambda d: cli("place", d.file("model.mds"), d.file("new.csv")),),
        "cli compare": (lambda d: cli("compare", d.file("matrix.csv")),),
    },
    (200, "respondents"): {f"plot.{name}": (partial(drawn, picture),) for name, picture in {
        "source_weights": lambda d: plot.source_weights(d.indscal),
        "stress_per_source": lambda d: plot.stress_per_source(d.indscal),
        "segments": lambda d: plot.segments(d.segments),
        "learning_curve": lambda d: plot.learning_curve(d.diagnosis),
        "regularization_path": lambda d: plot.regularization_path(d.path),
    }.items()},
}
# fmt: on


def milliseconds(call, small: Inputs, large: Inputs) -> list[float]:
    """At both sizes. An untimed first call does the imports and shows which inputs to make."""
    call(small)
    for name in vars(small):
        getattr(large, name)
    return [1000 * median_seconds(partial(call, d), 9, budget=0.1)[0] for d in (small, large)]


def rows(wanted: Sequence[str], folder: Path) -> Iterator[list]:
    for (n, unit), features in FEATURES.items():
        sizes = Inputs(n, folder), Inputs(10 * n, folder)
        for name, (ours, *peer) in features.items():
            if wanted and not name.startswith(tuple(wanted)):
                continue
            usual, large = milliseconds(ours, *sizes)
            beside = ["", "", ""]
            if peer:
                ratios = np.divide(milliseconds(peer[1], *sizes), [usual, large])
                beside = [peer[0], *(f"{ratio:.2f}×" for ratio in ratios)]
            yield [name, f"{n:,} {unit}", usual, large, f"{large / usual:.1f}", *beside]


def main(*wanted: str) -> None:
    warnings.simplefilter("ignore")
    plt.switch_backend("agg")
    header = ["Feature", "Usual size", "Time (ms)", "At 10× (ms)", "Growth", "Baseline"]
    with tempfile.TemporaryDirectory() as folder:
        print_table([*header, "Speed-up", "At 10×"], rows(wanted, Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
