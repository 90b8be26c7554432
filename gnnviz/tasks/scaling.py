"""The scaling of features. It is fitted in training, stored with the weights, and applied to any graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs.text_features import FEWEST_USES, text_column
from gnnviz.recipes.recipe import Inputs
from gnnviz.tasks.features import Features

# How many numbers of a large table are worked on at a time.
_AT_ONCE = 4_000_000
# A column is strongly skewed if it is more so than an exponential distribution, and has enough values to tell.
_SKEWED, _FEWEST_VALUES = 2, 20


@dataclass(frozen=True)
class Scaler:
    """Scales features. Each array has an entry for each of them.

    Where there is a ``knee``, x becomes ±log(1 + |x| / knee). Empty cells take ``fill``; then ``(x − shift) · factor``.
    Last, a node's words from one ``text`` are divided by their length.
    """

    fill: np.ndarray
    shift: np.ndarray
    factor: np.ndarray
    knee: np.ndarray | None = None  # 0 for a feature that stays linear
    text: np.ndarray | None = None  # which column of free text a feature is a word of, from 1; 0 for none

    @classmethod
    def fit(
        cls, features: Features, inputs: Inputs, names: Sequence[str] = (), rows: np.ndarray | None = None
    ) -> Scaler:
        """The scaling of the training graph's features. ``names`` tell which of them are words.

        The scaling "auto" looks only at the ``rows`` that aren't held out, and silences a feature that none of them has.
        """
        auto = inputs.scaling == "auto" and inputs.features == "given"
        features = features[rows] if auto and rows is not None else features
        count, width = features.shape
        if sp.issparse(features):
            parts = [_fitted_columns(features, inputs, auto)]
        else:
            step = max(1, _AT_ONCE // max(count, 1))
            parts = [_fitted_columns(features[:, i : i + step], inputs, auto) for i in range(0, width, step)]
        fill, shift, factor, knee = map(np.concatenate, zip(*parts, strict=True))
        scaler = cls(fill, shift, factor, knee if knee.any() else None)
        return scaler._with_words(features, names) if auto else scaler

    def _with_words(self, features: Features, names: Sequence[str]) -> Scaler:
        """With each word's inverse document frequency as its factor, or 0 if too few nodes have it."""
        columns = [text_column(name) for name in names]
        number = {column: place for place, column in enumerate(dict.fromkeys([None, *columns]))}
        if len(number) == 1:
            return self
        from sklearn.feature_extraction.text import TfidfTransformer

        text = np.zeros(len(self.fill), dtype=np.int64)
        text[: len(columns)] = [number[column] for column in columns]
        counts, factor = sp.csr_array(features[:, text > 0], dtype=np.float64), self.factor.copy()
        counts.data = np.nan_to_num(counts.data)
        factor[text > 0] = TfidfTransformer().fit(counts).idf_ * (counts.count_nonzero(axis=0) >= FEWEST_USES)
        other = text == 0
        knee = None if self.knee is None else self.knee * other
        return replace(self, fill=self.fill * other, shift=self.shift * other, factor=factor, knee=knee, text=text)

    def apply(self, features: Features, inputs: Inputs) -> Features:
        """The scaled features, in single precision. Sparse ones stay sparse."""
        rows, width = features.shape
        if not sp.issparse(features) and rows > (step := max(1, _AT_ONCE // width)):
            return np.vstack([self.apply(features[first : first + step], inputs) for first in range(0, rows, step)])
        if sp.issparse(features):
            x = sp.csr_array(features, copy=True)
            values = x.data if self.knee is None else _logarithm(x.data, self.knee[x.indices])
            x.data = np.where(np.isnan(values), self.fill[x.indices], values) * self.factor[x.indices]
            if self.shift.any():
                x = x - sp.csr_array(np.ones((x.shape[0], 1))) @ sp.csr_array((self.shift * self.factor)[None])
        else:
            values = features if self.knee is None else _logarithm(features, self.knee)
            x = (np.where(np.isnan(values), self.fill, values) - self.shift) * self.factor
        if self.text is not None:
            x = _unit_texts(x, self.text)
        if inputs.scaling == "rows" and inputs.features == "given":
            totals = abs(x).sum(axis=1)
            x = sp.diags_array(1 / np.where(totals > 0, totals, 1)) @ x
        return x.astype(np.float32)


def _fitted_columns(features: Features, inputs: Inputs, auto: bool) -> tuple[np.ndarray, ...]:
    """Fill, shift, factor and knee.

    Columns that are mostly zero, or only 0 and 1, aren't centred, so that words and categories stay sparse.
    """
    rows, width = features.shape
    if not isinstance(features, np.ndarray):
        column, values = features.indices, features.data.astype(np.float64)
    else:
        column, values = np.nonzero(features)[1], features[features != 0].astype(np.float64)
    empty = np.isnan(values)
    present = np.maximum(rows - np.bincount(column[empty], minlength=width), 1)
    column, values, knee = column[~empty], values[~empty], np.zeros(width)
    if auto:
        knee = _knees(column, np.abs(values), width)
        values = _logarithm(values, knee[column])

    def total(of: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(column, of, minlength=width)

    mean, filled = total(values) / present, total()
    if inputs.scaling in ("rows", "none"):
        return mean, np.zeros(width), np.ones(width), knee
    spread = np.sqrt((total((values - mean[column]) ** 2) + (present - filled) * mean**2) / present)
    centred = (2 * filled > present) & (total(values != 1) > 0) & (spread > 1e-6 * np.abs(mean))
    largest = np.zeros(width)
    np.maximum.at(largest, column, np.abs(values))
    size = np.where(centred, spread, largest)
    return mean, mean * centred, 1 / np.where(size > 0, size, np.inf if auto else 1), knee


def _knees(column: np.ndarray, sizes: np.ndarray, width: int) -> np.ndarray:
    """For each column whose non-zero ``sizes`` a logarithm makes far less skewed, a size at their low end. Else 0.

    scikit-learn's power transforms take only dense tables, and depend on the unit. This keeps zeros, in any unit.
    """
    counts = np.bincount(column, minlength=width)

    def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        mean = np.bincount(column, values, width) / np.maximum(counts, 1)
        off = values - mean[column]
        variance, third = (
            np.bincount(column, power, width) / np.maximum(counts, 1) for power in (off**2, off**2 * off)
        )
        return mean, np.sqrt(variance), third / np.where(variance > 0, variance, 1) ** 1.5

    skew = moments(sizes)[2]
    if not (skewed := (counts >= _FEWEST_VALUES) & (skew > _SKEWED)).any():
        return np.zeros(width)
    mean, spread, log_skew = moments(np.log(sizes))
    return np.where(skewed & (np.abs(log_skew) < skew / 2), np.exp(mean - 2 * spread), 0)


def _logarithm(values: np.ndarray, knee: np.ndarray) -> np.ndarray:
    if not knee.any():
        return values
    return np.where(knee > 0, np.sign(values) * np.log1p(np.abs(values) / np.where(knee > 0, knee, 1)), values)


def _unit_texts(x: Features, text: np.ndarray) -> Features:
    """With each node's words of each text at length 1."""
    entries = sp.coo_array(x)
    of = text[entries.col]
    group = entries.row.astype(np.int64) * (text.max() + 1) + of
    length = np.sqrt(np.bincount(group, entries.data**2))[group]
    entries.data = entries.data / np.where((of > 0) & (length > 0), length, 1)
    return entries.tocsr() if sp.issparse(x) else entries.toarray()
