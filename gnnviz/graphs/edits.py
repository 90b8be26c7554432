"""Edits of a drawing. Each returns a new drawing, or raises and says why it can't.

As JSON, an edit is a function's name under ``op``, with its arguments. One that refers to a node that is gone does
nothing to it, since an undo may have taken the node while the edit was on its way.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gnnviz.exceptions import GraphError
from gnnviz.graphs.drawing import EDITABLE_FEATURES, Drawing, Node, too_large

Edit = Mapping[str, Any]


def _number(value: float | str, what: str) -> float:
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not abs(number) < 3e38:
        raise GraphError(f"{what} must be a number such as 2 or 0.5, not '{value}'.")
    return number


def _new_name(name: str, taken: Iterable[str], what: str) -> str:
    if not (name := name.strip()):
        raise GraphError(f"A {what} needs a name. Type one.")
    if name in taken:
        raise GraphError(f"Another {what} is already called '{name}'. Choose a different name.")
    return name


def _changed(drawing: Drawing, keys: Iterable[str], change: Callable[[str, Node], Node]) -> Drawing:
    changed = {key: change(key, drawing.nodes[key]) for key in keys if key in drawing.nodes}
    return replace(drawing, nodes={**drawing.nodes, **changed})


def _edge(drawing: Drawing, source: str, target: str) -> tuple[str, str]:
    return (target, source) if not drawing.directed and (target, source) in drawing.edges else (source, target)


def add(drawing: Drawing, key: str, id: str, x: float, y: float) -> Drawing:
    """If the id is taken, the node gets the first free number."""
    if key in drawing.nodes:
        return drawing
    taken = {node.id for node in drawing.nodes.values()}
    free = next(name for name in map(str, itertools.chain([id], itertools.count(1))) if name and name not in taken)
    return replace(drawing, nodes={**drawing.nodes, key: Node(free, _number(x, "x"), _number(y, "y"))})


def remove(drawing: Drawing, keys: Sequence[str]) -> Drawing:
    gone = set(keys)
    return replace(
        drawing,
        nodes={key: node for key, node in drawing.nodes.items() if key not in gone},
        edges={ends: weight for ends, weight in drawing.edges.items() if gone.isdisjoint(ends)},
    )


def move(drawing: Drawing, positions: Mapping[str, Sequence[float]]) -> Drawing:
    def moved(key: str, node: Node) -> Node:
        x, y = positions[key]
        return replace(node, x=_number(x, "x"), y=_number(y, "y"))

    return _changed(drawing, positions, moved)


def rename(drawing: Drawing, key: str, name: str) -> Drawing:
    """Changes what the node is shown as: its name if it has one, and otherwise its id."""
    if key in drawing.nodes and drawing.nodes[key].name:
        return _changed(drawing, [key], lambda _, node: replace(node, name=_new_name(name, (), "node")))
    others = (node.id for other, node in drawing.nodes.items() if other != key)
    return _changed(drawing, [key], lambda _, node: replace(node, id=_new_name(name, others, "node")))


def connect(drawing: Drawing, source: str, target: str, weight: float | str | None = None) -> Drawing:
    """Adds the edge, or sets its weight. With no weight, an edge that is there keeps its own."""
    if source not in drawing.nodes or target not in drawing.nodes:
        return drawing
    ends = _edge(drawing, source, target)
    weight = drawing.edges.get(ends, 1.0) if weight is None else _number(weight, "A weight")
    return replace(drawing, edges={**drawing.edges, ends: weight})


def disconnect(drawing: Drawing, source: str, target: str) -> Drawing:
    gone = _edge(drawing, source, target)
    return replace(drawing, edges={ends: weight for ends, weight in drawing.edges.items() if ends != gone})


def direct(drawing: Drawing, directed: bool) -> Drawing:
    """Edges point the way they were drawn. Without direction, the two ways between a pair merge into the older."""
    edges: dict[tuple[str, str], float] = {}
    for (source, target), weight in drawing.edges.items():
        if directed or (target, source) not in edges:
            edges[source, target] = weight
    return replace(drawing, directed=bool(directed), edges=edges)


def paint(drawing: Drawing, keys: Sequence[str], label: str) -> Drawing:
    """An empty label takes the nodes' away. A class that is new is added."""
    label = label if label in (drawing.classes or ()) else label.strip()
    if label and drawing.classes is None:
        _number(label, f"'{drawing.target}'")
    elif label and label not in (drawing.classes or ()):
        drawing = add_class(drawing, label)
    return _changed(drawing, keys, lambda _, node: replace(node, label=label))


def add_class(drawing: Drawing, name: str) -> Drawing:
    if drawing.classes is None:
        raise GraphError(f"'{drawing.target}' holds numbers, not classes. Select a node and type its number.")
    return replace(drawing, classes=(*drawing.classes, _new_name(name, drawing.classes, "class")))


def rename_class(drawing: Drawing, old: str, new: str) -> Drawing:
    if drawing.classes is None or old not in drawing.classes:
        return drawing
    new = _new_name(new, set(drawing.classes) - {old}, "class")
    drawing = replace(drawing, classes=tuple(new if name == old else name for name in drawing.classes))
    return paint(drawing, [key for key, node in drawing.nodes.items() if node.label == old], new)


def add_feature(drawing: Drawing, name: str) -> Drawing:
    """It starts at 0 on every node."""
    if len(drawing.features) >= EDITABLE_FEATURES:
        raise GraphError(f"The editor takes up to {EDITABLE_FEATURES} features. For more, upload a table of nodes.")
    name = _new_name(name, drawing.kept_features + drawing.features, "feature")
    return replace(drawing, features=(*drawing.features, name))


def remove_feature(drawing: Drawing, name: str) -> Drawing:
    def without(key: str, node: Node) -> Node:
        return replace(node, values={other: value for other, value in node.values.items() if other != name})

    features = tuple(other for other in drawing.features if other != name)
    return replace(_changed(drawing, drawing.nodes, without), features=features)


def set_feature(drawing: Drawing, keys: Sequence[str], name: str, value: float | str) -> Drawing:
    """An empty value is unknown, and is filled in by training."""
    if name not in drawing.features:
        return drawing
    number = _number(value, f"'{name}'") if str(value).strip() else math.nan
    return _changed(drawing, keys, lambda _, node: replace(node, values={**node.values, name: number}))


_NODE_EDITS = (add, remove, move, rename, paint, set_feature)
_OTHER_EDITS = (connect, disconnect, direct, add_class, rename_class, add_feature, remove_feature)
_EDITS: dict[str, Callable[..., Drawing]] = {edit.__name__: edit for edit in (*_NODE_EDITS, *_OTHER_EDITS)}
_EDITS["arrange"] = move  # a move to a new layout, after which the view is fitted again


def apply(drawing: Drawing, edits: Iterable[Edit]) -> Drawing:
    """All of the edits, in order, or none."""
    for edit in edits:
        try:
            drawing = _EDITS[edit["op"]](drawing, **{name: value for name, value in edit.items() if name != "op"})
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise GraphError("An edit could not be understood. Reload the page, and make it again.") from error
    if reason := too_large(len(drawing.nodes), len(drawing.edges)):
        raise GraphError(reason)
    return drawing
