"""What there is to predict of a graph's edges, and the graph without anything that gives that away."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gnnviz.caching import cached
from gnnviz.graphs.edge_table import BLANK_WEIGHT, EdgeTable
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.screening import giving_away
from gnnviz.graphs.target import Target, TargetKind
from gnnviz.graphs.text_features import without_features

SIGN, WEIGHT, TYPE = "sign", "weight", "type"
_SIGNS = ("negative", "positive")


@dataclass(frozen=True)
class EdgeQuestion:
    """It is made for one graph, and can be ``asked_of`` another."""

    name: str
    classes: tuple[str, ...] | None
    source: Literal["target", "weights"]
    signed: bool = False  # the classes are the signs of the source's numbers, and 0 has none
    left_out: tuple[str, ...] = ()  # of the weight, the type and the features, those that restate it

    def target(self, table: EdgeTable) -> Target:
        """In this question's classes. A table that lacks it is unlabelled."""
        own, blank = table.target, np.full(len(table), np.nan)
        if self.classes and not self.signed:
            codes = np.full(len(table), -1)
            if own and own.name == self.name:  # another file's classes may be fewer, or have been read as numbers
                texts = own.labels() if own.classes else [f"{value:g}" for value in own.values]
                place = {name: code for code, name in enumerate(self.classes)}
                codes = own.values if own.classes == self.classes else np.array([place.get(x, -1) for x in texts])
            return Target(self.name, codes, self.classes)
        numbers = table.weights if self.source == "weights" else _numbers(own) if own else None
        numbers = blank if numbers is None else numbers
        if self.source == "weights" and BLANK_WEIGHT in table.columns:
            numbers = np.where(table.columns[BLANK_WEIGHT] == 1, np.nan, numbers)
        if self.signed:
            return Target(self.name, np.select([numbers < 0, numbers > 0], [0, 1], -1), self.classes)
        return Target(self.name, numbers)


def _numbers(target: Target) -> np.ndarray:
    """Its values, also where they were read as classes, as stars from 1 to 5 are. Other classes are blank."""
    if target.classes is None:
        return target.values
    try:
        return np.array([*map(float, target.classes), np.nan])[target.values]
    except ValueError:
        return np.full(len(target.values), np.nan)


@cached(8)
def edge_question(graph: Graph, kind: TargetKind | None = None, screen: bool = True) -> EdgeQuestion | None:
    """The edges' own target; or else the sign of their weights; or, where numbers are asked for, the weights.

    ``None`` if there is nothing of this ``kind``.
    """
    table = graph.records
    own = table.target if table.target and table.target.known.any() else None
    numbers = _numbers(own) if own else table.weights
    source: Literal["target", "weights"] = "target" if own else "weights"
    if own and kind in (None, own.kind):
        question = EdgeQuestion(own.name, own.classes, source)
    elif numbers is None or np.isnan(numbers).all():
        return None
    elif kind == "numbers":
        question = EdgeQuestion(own.name if own else WEIGHT, None, source)
    elif (numbers < 0).any() and (numbers > 0).any():
        question = EdgeQuestion(SIGN, _SIGNS, source, signed=True)
    else:
        return None
    return replace(question, left_out=_restating(table, question)) if screen else question


def _restating(table: EdgeTable, question: EdgeQuestion) -> tuple[str, ...]:
    columns = {} if table.weights is None or question.source == "weights" else {WEIGHT: table.weights}
    columns |= {TYPE: table.types.labels()} if table.types else {}
    found = giving_away(table.features, table.feature_names, columns, question.target(table))
    return tuple(name for name, certain in found.items() if certain)


@cached(4)
def asked_of(graph: Graph, question: EdgeQuestion) -> Graph:
    """The graph with the question as its edges' target, and without what that was made from or what restates it."""
    table, out = graph.records, question.left_out
    target = question.target(table)
    table = without_features(table, out) if set(out) - {WEIGHT, TYPE} else table
    weights = None if question.source == "weights" or WEIGHT in out else table.weights
    types = None if TYPE in out else table.types
    return graph.with_edge_table(replace(table, target=target, weights=weights, types=types, columns={}))
