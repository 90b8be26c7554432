"""The user's choices on how to read a file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from gnnviz.exceptions import GraphError
from gnnviz.graphs.edge_table import REPEATS, Repeats

Layout = Literal["edge list", "adjacency list", "adjacency", "incidence", "node-edge incidence"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
MOLECULES = "SMILES"  # the format of a table that has a molecule in each row

_CHOICES = {
    "layout": LAYOUTS,
    "target_kind": ("classes", "labels", "numbers"),
    "decimal": (".", ","),
    "negative_weights": ("keep", "absolute", "ignore"),
    "repeats": REPEATS,
    "join_on": ("id", "label"),
}


@dataclass(frozen=True)
class Roles:
    """``None`` means "guess". For a column, ``""`` (or ``()`` for several) means "there is none"."""

    # These five decide how bytes become tables, so changing one calls for a new ``parse``.
    encoding: str | None = None
    layout: Layout | None = None  # "incidence" is a two-mode table: its rows and its columns are both nodes
    header: bool | None = None  # whether the edge table starts with column names
    node_header: bool | None = None
    join_on: Literal["id", "label"] | None = None  # which of a graph file's two names for a node a node table uses

    edge_source: str | None = None
    edge_target: str | None = None
    weight: str | None = None
    directed: bool | None = None
    negative_weights: Literal["keep", "absolute", "ignore"] | None = None  # "ignore" drops all the weights
    repeats: Repeats | None = None  # how the weights of repeated edges become one
    two_kinds: bool | None = None  # whether sources and targets are different kinds of node, each with its own ids
    end_kinds: tuple[str, ...] | None = None  # the edge columns that give the source's kind and the target's
    edge_type: str | None = None
    time: str | None = None
    day_first: bool | None = None  # whether 03/04/2020 is in April
    edge_features: tuple[str, ...] | None = None
    edge_labels: tuple[str, ...] | None = None  # the edge columns to predict
    edge_split: str | None = None  # the edge column that says train, validation or test

    id: str | None = None  # "" numbers the rows
    kind: str | None = None  # the node column that gives each node's kind
    name: str | None = None
    target: str | None = None  # the column to predict; one of the edges' moves to ``edge_labels``
    more_targets: tuple[str, ...] | None = None  # further columns to predict with it
    # "labels" are columns of 0 and 1, or the tags in a column of lists. Several columns as "classes" are one-hot.
    target_kind: Literal["classes", "labels", "numbers"] | None = None
    shown_target: str | None = None  # the one of several labels or numbers that is shown
    features: tuple[str, ...] | None = None
    keep: tuple[str, ...] | None = None  # features that stay though they give the target away; by default, ``features``
    positions: tuple[str, ...] | None = None  # the x and y columns
    decimal: Literal[".", ","] | None = None

    def __post_init__(self) -> None:
        for role, choices in _CHOICES.items():
            if getattr(self, role) not in (None, *choices):
                raise GraphError(f"The {role} can't be {getattr(self, role)!r}. Choose from {choices}.")
        for role in ("features", "keep", "positions", "end_kinds", "edge_features", "edge_labels", "more_targets"):
            if (columns := getattr(self, role)) is not None:
                object.__setattr__(self, role, (columns,) if isinstance(columns, str) else tuple(columns))
        if self.positions and len(self.positions) != 2:
            raise GraphError("Positions take two columns: x, then y.")
        if self.end_kinds and len(self.end_kinds) != 2:
            raise GraphError("The ends' kinds take two columns: the source's, then the target's.")

    @property
    def targets(self) -> tuple[str, ...]:
        """All the node columns to predict."""
        return tuple(dict.fromkeys((self.target, *(self.more_targets or ())))) if self.target else ()

    def chosen(self) -> dict[str, Any]:
        """The roles that are not left to a guess."""
        return {role: value for role, value in vars(self).items() if value is not None}

    def over(self, fallback: Roles) -> Roles:
        """These choices, with the open ones taken from ``fallback``."""
        return replace(fallback, **self.chosen())


GUESS = Roles()
