"""What there is to predict of nodes, edges or graphs: classes, a number, or several labels or numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from gnnviz.exceptions import GraphError
from gnnviz.graphs.attributes import natural_order, text_array

TargetKind = Literal["classes", "numbers"]


@dataclass(frozen=True, eq=False)
class Target:
    """What there is to predict.

    With ``classes``, ``values`` are indices into them and −1 means unlabelled. Without, ``values`` are numbers and NaN
    means unlabelled. Where there are several labels or numbers to predict, this is the one that is shown and trained
    on, and ``group`` holds them all.
    """

    name: str
    values: np.ndarray
    classes: tuple[str, ...] | None = None
    group: TargetGroup | None = None

    def __post_init__(self) -> None:
        values = np.asarray(self.values, dtype=np.float64 if self.classes is None else np.int64)
        if values.ndim != 1:
            raise GraphError(f"The target '{self.name}' must hold one value for each node, not a table of them.")
        if self.classes is None and np.isinf(values).any():
            raise GraphError(f"The target '{self.name}' holds an infinite value. Remove it, or leave the cell empty.")
        if self.classes is not None and ((values < -1) | (values >= len(self.classes))).any():
            raise GraphError(f"The target '{self.name}' refers to a class that it doesn't name.")
        object.__setattr__(self, "values", values)

    @classmethod
    def of_labels(cls, name: str, labels: Iterable[Any]) -> Target:
        """Classes from one label per node. ``None`` and ``""`` mean unlabelled. Class 2 sorts before class 10."""
        texts = ["" if label is None else str(label) for label in labels]
        classes = natural_order(set(texts) - {""})
        index = {text: position for position, text in enumerate(classes)}
        return cls(name, np.array([index.get(text, -1) for text in texts]), tuple(classes))

    @property
    def kind(self) -> TargetKind:
        return "numbers" if self.classes is None else "classes"

    @property
    def width(self) -> int:
        """How many columns a prediction of it has: one for each class, or one number."""
        return 1 if self.classes is None else len(self.classes)

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values) if self.classes is None else self.values >= 0

    def labels(self, values: np.ndarray | None = None) -> np.ndarray:
        """The target's own values, or predicted ones, as the user wrote them: class names or numbers."""
        values = self.values if values is None else values
        return values if self.classes is None else text_array([*self.classes, ""])[values]

    def take(self, rows: np.ndarray) -> Target:
        group = self.group and replace(self.group, values=self.group.values[rows])
        return replace(self, values=self.values[rows], group=group)

    def stored(self) -> tuple[list[Any], np.ndarray]:
        """Its text, for JSON, and its array. ``stored_target`` is the inverse."""
        if group := self.group:
            return [self.name, self.classes, [group.name, group.names, group.kind]], group.values
        return [self.name, self.classes], self.values


@dataclass(frozen=True, eq=False)
class TargetGroup:
    """Several labels, each of which a row has (1) or lacks (0), or several numbers. NaN is a blank."""

    name: str
    names: tuple[str, ...]
    values: np.ndarray  # (rows, names)
    kind: Literal["labels", "numbers"]

    def __post_init__(self) -> None:
        values = np.asarray(self.values, dtype=np.float32 if self.kind == "labels" else np.float64)
        if not self.names or values.shape[1:] != (len(set(self.names)),) or values.shape[1] != len(self.names):
            raise GraphError(f"The target '{self.name}' needs a name of its own for each of its columns.")
        if np.isinf(values).any():
            raise GraphError(f"The target '{self.name}' holds an infinite value. Remove it, or leave the cell empty.")
        if self.kind == "labels" and not ((values == 0) | (values == 1) | np.isnan(values)).all():
            raise GraphError(f"The labels in '{self.name}' must be 0, 1 or blank.")
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "names", tuple(self.names))

    def target(self, name: str | None = None) -> Target:
        """One of them, by default the first. A label becomes the classes "no" and "yes"."""
        name = self.names[0] if name is None else name
        if name not in self.names:
            raise GraphError(f"'{name}' is not among the targets, which are: {', '.join(self.names[:20])}.")
        values = self.values[:, self.names.index(name)]
        if self.kind == "numbers":
            return Target(name, values, group=self)
        return Target(name, np.nan_to_num(values, nan=-1), ("no", "yes"), self)


def stored_target(text: list[Any] | None, values: np.ndarray | None) -> Target | None:
    """The target that ``Target.stored`` gave as this."""
    if text is None or values is None:
        return None
    name, classes, *groups = text
    if groups:
        group_name, names, kind = groups[0]
        return TargetGroup(group_name, names, values, kind).target(name)
    return Target(name, values, None if classes is None else tuple(classes))
