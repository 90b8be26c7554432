"""One way to cut cases into slices, made from numbers or from words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gnnviz.graphs import EdgeTable, Graph

_BINS, _CATEGORIES = 5, 30


@dataclass(frozen=True, eq=False)
class Facet:
    """One way to cut. ``codes`` has each row's slice, as an index into ``labels``."""

    title: str
    codes: np.ndarray
    labels: Sequence[str]
    clauses: Sequence[str]  # for each slice, words that follow "nodes", such as "where the degree is 3 to 5"
    of_labels: bool = False  # it is made from the truth, so that a slice may hold one class only


def number(value: float) -> str:
    """As people write it, to three digits."""
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


def of_codes(title: str, subject: str, codes: np.ndarray, labels: Sequence[str], *, of_labels: bool = False) -> Facet:
    return Facet(title, codes, labels, [f"where {subject} is {label}" for label in labels], of_labels)


def of_numbers(title: str, subject: str, values: np.ndarray, blank: str = "blank", *, of_labels: bool = False) -> Facet:
    """A slice for each of a few distinct values, or else for each fifth of them."""
    filled = np.isfinite(values)
    known = np.sort(values[filled])
    starts = distinct = np.unique(known)
    if len(distinct) > _BINS + 1:
        starts = np.unique(known[np.arange(_BINS) * len(known) // _BINS])
        starts = distinct[:2] if len(starts) == 1 else starts
    ends = distinct[np.searchsorted(distinct, np.r_[starts[1:], np.inf]) - 1] if len(starts) else starts
    labels = [
        number(low) if low == high else f"{number(low)} to {number(high)}"
        for low, high in zip(starts, ends, strict=True)
    ]
    codes = np.where(filled, np.searchsorted(starts, values, side="right") - 1, len(starts))
    return of_codes(title, subject, codes, [*labels, blank], of_labels=of_labels)


def of_words(title: str, subject: str, values: np.ndarray, *, of_labels: bool = False) -> Facet:
    """A slice for each of the commonest values, and one for the rest."""
    import pyarrow as pa

    encoded = pa.array(values, pa.string()).dictionary_encode()
    codes, words = encoded.indices.to_numpy(), encoded.dictionary
    kept = np.argsort(-np.bincount(codes), kind="stable")[:_CATEGORIES]
    place = np.full(len(words), len(kept))
    place[kept] = np.arange(len(kept))
    labels = [words[int(index)].as_py() or "blank" for index in kept]
    return of_codes(title, subject, place[codes], [*labels, "anything else"], of_labels=of_labels)


def of_values(name: str, values: np.ndarray) -> Facet:
    return (of_words if values.dtype == object else of_numbers)(name, name, values)


def column_values(rows: Graph | EdgeTable, name: str) -> np.ndarray:
    """A column, or else a feature."""
    if name in rows.columns:
        return rows.columns[name]
    column = rows.features[:, [rows.feature_names.index(name)]]
    return (column.toarray() if sp.issparse(column) else column)[:, 0]
