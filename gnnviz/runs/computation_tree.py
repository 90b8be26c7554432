"""One node's computation as plain JSON: what ``inspection.computation_graph`` works out, and figures draw."""

from __future__ import annotations

from typing import TypedDict

Vector = list[float]
Steps = list[tuple[str, Vector]]  # each with its label


class Work(TypedDict, total=False):
    """What a layer did at a place. A leaf has none of it."""

    formula: str  # of a message
    count: int  # of all the messages
    sources: list[int]  # of the largest, which are listed
    weights: Vector | None
    relations: list[str]  # that they came by, if the layer tells relations apart
    messages: list[Vector]
    rest: Vector | None  # the others, combined
    steps: Steps  # from the aggregate to the new state
    omitted: int  # how many senders the tree leaves out
    read_out: Steps  # at the root, from its state to the outcome


class Place(Work):
    node: int
    layer: int  # whose output it is; 0 is the input
    parent: int  # among the places; −1 at the root
    size: float  # of its message to the parent; −1 for a node's own term


class Tree(TypedDict):
    places: list[Place]  # root first
    outcome: Vector
