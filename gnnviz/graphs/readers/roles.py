"""The user's choices on how to read a file."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, get_args

from gnnviz.errors import GraphError

Layout = Literal["edge list", "adjacency list", "adjacency", "incidence", "node-edge incidence"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)

_CHOICES = {
    "layout": LAYOUTS,
    "target_kind": ("classes", "numbers"),
    "decimal": (".", ","),
    "negative_weights": ("keep", "absolute", "ignore"),
}


@dataclass(frozen=True)
class Roles:
    """``None`` means "guess". For a column, ``""`` (or ``()`` for several) means "there is none"."""

    # These four decide how bytes become tables, so changing one calls for a new ``parse``.
    encoding: str | None = None
    layout: Layout | None = None  # "incidence" is a two-mode table: its rows and its columns are both nodes
    header: bool | None = None  # whether the edge table starts with column names
    node_header: bool | None = None

    edge_source: str | None = None
    edge_target: str | None = None
    weight: str | None = None
    directed: bool | None = None
    negative_weights: Literal["keep", "absolute", "ignore"] | None = None  # "ignore" drops all the weights

    id: str | None = None  # "" numbers the rows
    name: str | None = None
    target: str | None = None  # the node column to predict
    target_kind: Literal["classes", "numbers"] | None = None
    features: tuple[str, ...] | None = None
    positions: tuple[str, ...] | None = None  # the x and y columns
    decimal: Literal[".", ","] | None = None

    def __post_init__(self) -> None:
        for role, choices in _CHOICES.items():
            if getattr(self, role) not in (None, *choices):
                raise GraphError(f"The {role} can't be {getattr(self, role)!r}. Choose from {choices}.")
        for role in ("features", "positions"):
            if (columns := getattr(self, role)) is not None:
                object.__setattr__(self, role, (columns,) if isinstance(columns, str) else tuple(columns))
        if self.positions and len(self.positions) != 2:
            raise GraphError("Positions take two columns: x, then y.")

    def over(self, fallback: Roles) -> Roles:
        """These choices, with the open ones taken from ``fallback``."""
        return replace(fallback, **{role: value for role, value in vars(self).items() if value is not None})


GUESS = Roles()
