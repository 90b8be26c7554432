"""Which columns are the target, and whether they hold classes, several labels or numbers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from gnnviz.graphs.readers import words
from gnnviz.graphs.readers.columns import MOST_CATEGORIES, Column, column_of, why_no_feature
from gnnviz.graphs.readers.roles import Roles
from gnnviz.graphs.readers.tables import Tables

Kind = Literal["classes", "labels", "numbers"]


def guess_target(columns: Mapping[str, Column]) -> str:
    """A column named as a target or as classes; else the likeliest categories; else a wide table's last column."""
    usable = {
        name: column
        for name, column in columns.items()
        if column.distinct > 1
        and not column.is_split
        and not column.id_like
        and (column.numeric or column.separator or not column.individual)
    }
    classes = {name: column for name, column in usable.items() if target_kind([column]) != "numbers"}
    numbered = [name for name in usable if re.fullmatch(r"y_?\d{1,3}", name) and f"x{name[1:]}" not in columns]
    if named := [*words.named(usable, words.TARGET), *numbered, *words.named(classes, words.CLASS | {"value"})]:
        return named[0]
    typed = [column for column in usable.values() if column.table.delimiter is not None]
    last = next((column for column in typed if column.name == list(column.table.columns)[-1]), None)
    if last and last.table.header and last.separator:  # tags describe a node, unless their name says otherwise
        last = None
    if last and (not last.table.header or (not last.numeric and last.distinct <= last.filled / 2)):
        return last.name
    if last and not last.numeric and len(typed) == 1 and last.distinct < last.filled <= len(last.table) / 2:
        return last.name  # a few nodes were labelled by hand
    groups = [
        column
        for column in classes.values()
        if (column.coded or not column.numeric)
        and why_no_feature(column) is None
        and not column.separator
        and 2 * column.filled >= len(column.table)
        and column.distinct <= min(MOST_CATEGORIES, column.filled / 2)
        and column.counts.max() <= 0.9 * column.filled
    ]
    if groups:
        return min(groups, key=lambda column: column.distinct).name
    if last and len(typed) > 3 and not any(words.stem(c.name) == words.stem(last.name) != "" for c in typed[:-1]):
        return last.name
    return ""


def target_kind(columns: Sequence[Column]) -> Kind:
    """What these columns hold, as one target."""
    column = columns[0]
    if len(columns) > 1:
        return "labels" if all(each.flags is not None for each in columns) else "numbers"
    if column.separator:
        return "labels"
    if not column.numeric or column.coded:
        return "classes"
    if not column.whole:
        return "numbers"
    if words.named([column.name], words.CLASS | {"label", "labels"}):
        return "classes"
    known = column.values[np.isfinite(column.values)]
    consecutive = np.ptp(known) < 1.2 * column.distinct and known.min() in (-1, 0, 1)
    few = column.distinct <= 2 or (column.distinct <= 10 and column.distinct <= column.filled / 3)
    many = consecutive and column.distinct <= min(MOST_CATEGORIES, 0.75 * column.filled)
    return "classes" if few or many else "numbers"


def prefix(name: str) -> str:
    """What the columns of one group begin with: 'label' for 'label_0', 'label.sport' and 'label3'. Else ''."""
    found = re.match(r"([^\W\d_]+)(?:[ _.:=\[-]+[^(]|\d)", name)
    return found[1] if found else ""


def group_name(names: Sequence[str]) -> str:
    """The name of a target that these columns make together: what they all begin with, or else 'targets'."""
    starts = set(map(prefix, names))
    return (len(starts) == 1 and starts.pop()) or "targets"


def is_one_hot(columns: Sequence[Column]) -> bool:
    """Whether the columns are the classes of one target: each row has at most one of them."""
    flags = [column.flags for column in columns if column.flags is not None and column.table is columns[0].table]
    return len(flags) == len(columns) > 1 and bool(np.nansum(flags, axis=0).max() == 1)


def siblings(column: Column, columns: Mapping[str, Column]) -> list[Column]:
    """The column and the others of its group, such as label_0 to label_4, in the table's order."""
    start = prefix(column.name)
    alike = [each for name, each in columns.items() if prefix(name) == start != "" and each.table is column.table]
    flags = [each for each in alike if each.flags is not None]
    if column in flags:
        covering = is_one_hot(flags) and np.nansum([each.flags for each in flags], axis=0).all()  # type: ignore[arg-type]
        return flags if covering or start.casefold() in words.TARGET | words.CLASS else [column]
    numbers = [each for each in alike if each.numeric and target_kind([each]) == "numbers"]
    return numbers if column in numbers and start.casefold() in words.TARGET else [column]


def with_group(roles: Roles, columns: Mapping[str, Column], *, guessed: bool) -> Roles:
    """With the rest of the target's group and its kind, where those are open. ``columns`` holds all of them."""
    if not roles.target:
        return replace(roles, more_targets=())
    target = columns[roles.target]
    if roles.more_targets is None:
        group = siblings(target, columns)
        roles = replace(roles, more_targets=tuple(each.name for each in group if each is not target))
        if guessed and is_one_hot(group):
            roles = roles.over(Roles(target_kind="classes"))
    return roles.over(Roles(target_kind=target_kind([columns[name] for name in roles.targets])))


def with_named_group(tables: Tables, roles: Roles) -> Roles:
    """A target that names no column may name a group of columns, such as 'label', or a tag in a column of lists."""
    wanted = (roles.target or "").strip().casefold()
    if not wanted or roles.more_targets or wanted in map(str.casefold, (*tables.feature_columns, *tables.edges.names)):
        return roles
    columns = [column_of(tables, name, roles) for name in tables.node_columns]
    if len(group := [column for column in columns if prefix(column.name).casefold() == wanted]) > 1:
        roles = replace(roles, target=group[0].name, more_targets=tuple(column.name for column in group[1:]))
        return roles.over(Roles(target_kind="classes" if is_one_hot(group) else None))
    for column in columns:
        for tag in column.marks[1] if column.separator else ():
            if wanted in (tag.casefold(), f"{column.name}={tag}".casefold()):
                return replace(roles, target=column.name, target_kind="labels", shown_target=tag)
    return roles
