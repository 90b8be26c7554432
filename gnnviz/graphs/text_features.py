"""Features that are made from a column of text: one for each category, tag or word.

A feature's name says which: ``city=Rome``, ``genres=Comedy``, ``word(bio)=chess``. Names are all that is stored of it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from gnnviz.graphs.attributes import natural_order
from gnnviz.graphs.edge_table import EdgeTable
from gnnviz.graphs.graph import Graph

Rows = TypeVar("Rows", Graph, EdgeTable)

# A word that fewer nodes have says nothing about any other node.
FEWEST_USES = 2
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
SEPARATORS = "|;,"  # between the tags of a list
_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}"
_WORD_FEATURE = re.compile(r"word\((.*)\)=\w+", re.DOTALL)


def word_feature(column: str, word: str) -> str:
    return f"word({column})={word}"


def text_column(feature: str) -> str | None:
    """The column of free text in which this feature counts a word, if it is such a feature."""
    found = _WORD_FEATURE.fullmatch(feature)
    return found[1] if found else None


def _is_made_from(feature: str, column: str) -> bool:
    """Whether the feature is the column itself, or one of its categories, tags or words."""
    return feature == column or feature.startswith(f"{column}=") or text_column(feature) == column


def without_features(rows: Rows, columns: Sequence[str]) -> Rows:
    """Without the features that were made from these columns."""
    kept = [i for i, name in enumerate(rows.feature_names) if not any(_is_made_from(name, each) for each in columns)]
    features = None if rows.features is None else rows.features[:, kept]
    return replace(rows, features=features, feature_names=tuple(rows.feature_names[i] for i in kept))


def source_column(feature: str) -> str:
    return text_column(feature) or feature.partition("=")[0]


def count_words(
    texts: Sequence[str] | np.ndarray, words: Sequence[str] | None = None
) -> tuple[sp.csr_array, list[str]]:
    """How often each text has each of the ``words``, and those words. By default, all that enough of the texts have."""
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(token_pattern=_WORD, vocabulary=words, dtype=np.float32)
    if words is None and not any(map(counter.build_analyzer(), texts)):
        return sp.csr_array((len(texts), 0)), []
    counts = sp.csr_array(counter.fit_transform(texts))
    kept = np.flatnonzero((counts.count_nonzero(axis=0) >= FEWEST_USES) | (words is not None))
    return counts[:, kept], counter.get_feature_names_out()[kept].tolist()


def split_tags(cells: pa.Array, separator: str) -> tuple[np.ndarray, pa.Array]:
    """The tags in cells such as ``a|b`` or ``['a', 'b']``, after the row of each. With no separator, a cell is one tag."""
    rows = np.arange(len(cells))
    if separator:
        lists = pc.split_pattern(pc.replace_substring_regex(cells, r"^[\[{](.*)[\]}]$", r"\1"), separator)
        rows, cells = pc.list_parent_indices(lists).to_numpy(), pc.utf8_trim(lists.flatten(), " '\"")
    filled = pc.not_equal(cells, "").to_numpy(zero_copy_only=False)
    return rows[filled], cells.filter(filled)


def mark_tags(cells: pa.Array, separator: str = "") -> tuple[sp.csr_array, list[str]]:
    """A 1 for each category or tag that a cell has, and their names."""
    rows, tags = split_tags(cells, separator)
    names = natural_order(pc.unique(tags).to_pylist())
    places = pc.index_in(tags, pa.array(names, pa.string())).to_numpy()
    return sp.csr_array((np.ones(len(rows)), (rows, places)), shape=(len(cells), len(names))).sign(), names


def encoded_as(texts: np.ndarray, column: str, features: Sequence[str]) -> sp.csr_array:
    """The features of these names, which were made from a column of another graph, for the same column of this one."""
    if text_column(features[0]):
        return count_words(texts, [name.rpartition("=")[2] for name in features])[0]
    cells, wanted = pa.array(texts, pa.string()), pa.array([name.removeprefix(f"{column}=") for name in features])
    readings = []
    for separator in ("", *SEPARATORS):
        rows, tags = split_tags(cells, separator)
        places = pc.index_in(tags, wanted).fill_null(-1).to_numpy()
        found = rows[places >= 0], places[places >= 0]
        readings.append(sp.csr_array((np.ones(len(found[0])), found), shape=(len(cells), len(features))).sign())
    return max(readings, key=lambda marks: marks.nnz)
