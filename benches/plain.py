"""Baselines in plain NumPy, SciPy and pandas that check their input and give the same results."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform


def refuse(bad: np.ndarray) -> None:
    if bad.any():
        raise ValueError(np.argwhere(bad)[0])


def condensed(square: np.ndarray) -> np.ndarray:
    """Dissimilarities that are finite, not negative, symmetric to rounding and hollow."""
    upper, lower = squareform(square, checks=False), squareform(square.T, checks=False)
    refuse(np.isinf(upper) | (upper < 0) | (np.abs(upper - lower) > 1e-6 * upper))
    refuse(np.abs(square.diagonal()) > 1e-6 * np.nanmax(upper))
    return upper


def pooled_ratings(ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's mean and base, from a copy of the ratings."""
    ratings = ratings.copy()
    refuse((ratings < 0) | np.isinf(ratings))
    return np.nanmean(ratings, axis=0), np.count_nonzero(~np.isnan(ratings), axis=0)


def brand_distances(answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distances between brands' mean ratings, and their bases, from a copy of the answers."""
    answers = answers.copy()
    refuse(np.isinf(means := np.nanmean(answers, axis=0)))
    return pdist(means), np.count_nonzero(~np.isnan(answers).all(axis=2), axis=0)


def correspondence(counts: np.ndarray) -> list[pd.DataFrame]:
    """For rows and for columns: two coordinates, their contributions, quality and mass."""
    refuse(~np.isfinite(counts) | (counts < 0))
    shares = counts / counts.sum()
    r, c = shares.sum(axis=1), shares.sum(axis=0)
    residuals = (shares - np.outer(r, c)) / np.sqrt(np.outer(r, c))
    left, singular, right = np.linalg.svd(residuals, full_matrices=False)
    tables = []
    for vectors, mass in (left, r), (right.T, c):
        points = vectors * singular / np.sqrt(mass)[:, None]
        quality = np.sum(points[:, :2] ** 2, axis=1) / np.sum(points**2, axis=1)
        tables.append(pd.DataFrame(np.c_[points[:, :2], vectors[:, :2] ** 2, quality, mass]))
    return tables


def lingoes_map(square: np.ndarray) -> np.ndarray:
    """Classical scaling in two dimensions, with the least eigenvalue raised to zero."""
    centred = square**2 - np.mean(square**2, axis=0)
    values, vectors = np.linalg.eigh(-0.5 * (centred - centred.mean(axis=1, keepdims=True)))
    return vectors[:, :-3:-1] * np.sqrt(values[:-3:-1] - values[0])


def gower(table: pd.DataFrame) -> np.ndarray:
    """Gower's distance for complete rows of numbers and text."""
    numbers, text = table.select_dtypes("number").to_numpy(), table.select_dtypes(exclude="number")
    refuse(~np.isfinite(numbers))
    codes = np.column_stack([pd.factorize(column)[0] for _, column in text.items()])
    gaps = pdist(numbers / np.ptp(numbers, axis=0), "cityblock")
    return (gaps + pdist(codes, "hamming") * text.shape[1]) / table.shape[1]
