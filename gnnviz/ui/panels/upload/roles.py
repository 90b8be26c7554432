"""The role of each column of an upload: shown as guessed, and changeable."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.graphs import uploads
from gnnviz.graphs.readers.roles import GUESS, LAYOUTS, MOLECULES, Roles
from gnnviz.graphs.upload_forms import TARGET_ROLES
from gnnviz.graphs.uploads import PARSING, Preview
from gnnviz.ui import actions, state
from gnnviz.ui.panels.upload import source

_ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5", "shift_jis", "euc-kr", "cp1250", "cp1251", "cp1252", "mac-roman")
_GUESSED = "(guess)"
_FIRST_ROW = {True: "column names", False: "data"}
_REPEATS = {"sum": "add up", "count": "are counted", "mean": "are averaged", "max": "keep the largest"}
_REPEATS |= {"first": "keep the first"}
_PAIRS = ("positions", "end_kinds")  # roles that take two columns or none
_EDGE_COLUMNS = ("weight", "edge_type", "time", "edge_split", "end_kinds", "edge_features", "edge_labels")


def _choose(role: str, value: Any, shown: Mapping[str, Any]) -> None:
    form = source.form()
    roles = form.roles
    changes: dict[str, Any] = {role: None if value == _GUESSED else value}
    if role in PARSING and role != "decimal":  # the columns may now have other names
        roles = Roles(directed=roles.directed, **{name: getattr(roles, name) for name in PARSING})
        form = replace(form, picks=())
    if role == "target":
        changes |= dict.fromkeys(TARGET_ROLES)
    if role in ("more_targets", "target_kind"):
        changes = {"target": shown["target"], "target_kind": None, "shown_target": None} | changes
    if role == "two_kinds":
        changes["end_kinds"] = ()
    if role in (*_EDGE_COLUMNS, "edge_source", "edge_target"):
        changes = _freed(roles, [value] if isinstance(value, str) else value) | changes
    for end, other in (("edge_source", "edge_target"), ("edge_target", "edge_source")):
        if role == end:  # choosing the other end's column swaps the two
            changes[other] = shown.get(end if value == shown.get(other) else other)
    if role in _PAIRS:
        state.remember(f"upload-first-{role}", value if len(value) == 1 else None)
        changes[role] = tuple(value) if len(value) == 2 else ()
    source.enter(form.choosing(replace(roles, **changes)))


def _freed(roles: Roles, names: Sequence[str]) -> dict[str, Any]:
    """The changes that take these edge columns out of the roles that the user gave them before."""
    changes: dict[str, Any] = {}
    for role in _EDGE_COLUMNS:
        held = getattr(roles, role) or ()
        if set([held] if isinstance(held, str) else held) & set(names):
            whole = isinstance(held, str) or role in _PAIRS
            changes[role] = None if whole else tuple(name for name in held if name not in names)
    return changes


def _pick(features: Sequence[str], guessed: Sequence[str], offered: Sequence[str]) -> None:
    """Note the chosen features. Only the difference is kept, since the list on screen may be that of the target before."""
    form = source.form()
    before = uploads.picked(guessed, form.picks)
    changes = {name: name in features for name in offered if (name in features) != (name in before)}
    earlier = [pick for pick in form.picks if pick[0] not in changes]
    source.enter(replace(form, picks=(*earlier, *changes.items())))


def _guess_again() -> None:
    source.enter(replace(source.form().choosing(GUESS), picks=()))


@dataclass(frozen=True)
class _Lists:
    """Makes the list for a role, which stands at its value in ``shown``."""

    shown: Mapping[str, Any]

    def one(self, cell: Any, label: str, role: str, labels: Mapping[Any, str], of: str = "", **more: Any) -> None:
        """The browser knows an option by its label, so a list that words one otherwise says what it is ``of``."""
        value = _GUESSED if self.shown.get(role) is None else self.shown[role]
        options = list(dict.fromkeys([*labels, value]))
        changed = partial(_choose, role, shown=self.shown)
        more |= {"options": options, "format_func": lambda option: labels.get(option, str(option))}
        state.controlled(cell.selectbox, label, f"role-{role}{of}", value, changed, **more)

    def several(self, label: str, role: str, names: Sequence[str]) -> None:
        value = self.shown.get(role) or state.remembered(f"upload-first-{role}", None) or ()
        options = list(dict.fromkeys([*names, *(self.shown.get(role) or ())]))
        changed = partial(_choose, role, shown=self.shown)
        _multiselect(label, role, options, value, changed, max_selections=2 if role in _PAIRS else None)


def _multiselect(
    label: str, role: str, options: Sequence[str], value: Sequence[str], changed: Callable[[Any], None], **more: Any
) -> None:
    value = [name for name in value if name in options]
    state.controlled(st.multiselect, label, f"role-{role}", value, changed, options=options, placeholder="none", **more)


def _columns(names: Sequence[str], none: str | None = None) -> dict[str, str]:
    return ({"": none} if none else {}) | {name: name for name in names}


def controls(preview: Preview) -> None:
    """A list for each role. ``preview`` may be that of earlier choices, while the present ones are being read."""
    form = source.form()
    lists = _Lists(shown := preview.roles | form.roles.chosen())
    if preview.edge_columns:
        top, below = st.columns(2), st.columns(2)
        lists.one(top[0], "Edges go from", "edge_source", _columns(preview.edge_columns))
        lists.one(top[1], "Edges go to", "edge_target", _columns(preview.edge_columns))
        lists.one(below[0], "Weight", "weight", _columns(preview.edge_columns, "(none)"))
        lists.one(below[1], "Direction", "directed", {False: "undirected", True: "directed"})
    molecular = preview.format == MOLECULES
    if molecular:
        left, right = st.columns(2)
        lists.one(left, "Name of the molecule", "name", _columns(preview.node_columns, "(its SMILES)"), "-molecules")
        lists.one(right, "Column to predict", "target", _columns(preview.node_columns, "(none)"))
        _more_targets(lists, preview)
    elif preview.node_columns:
        left, right = st.columns(2)
        lists.one(left, "Node id", "id", _columns(preview.node_columns, "(row number)"))
        none, of = ("(each graph's label)", "-set") if preview.counts.get("graphs", 1) > 1 else ("(none)", "")
        lists.one(right, "Column to predict", "target", _columns(preview.node_columns, none), of)
    if preview.feature_columns and not molecular:
        targets = {shown.get("target"), *(shown.get("more_targets") or ())}
        offered = [name for name in preview.feature_columns if name not in targets]
        guessed = shown.get("features") or ()
        pick = partial(_pick, guessed=guessed, offered=offered)
        _multiselect("Features", "features", offered, uploads.picked(guessed, form.picks), pick)
    if preview.edge_columns:
        with st.expander("More about the edges"):
            _edges(lists, preview)
    if preview.node_columns and not molecular:
        with st.expander("More about the nodes"):
            _nodes(lists, preview)
    with st.expander("More about how to read it", expanded=bool(preview.error) and not preview.tables):
        _parsing(lists)
    if form.roles != GUESS or form.picks:
        actions.button("Back to the guesses", _guess_again, "guess-again", icon=":material/undo:", type="tertiary")


def _edges(lists: _Lists, preview: Preview) -> None:
    ends = (lists.shown.get("edge_source"), lists.shown.get("edge_target"))
    others = [name for name in preview.edge_columns if name not in ends]
    top, middle, below = st.columns(2), st.columns(2), st.columns(2)
    lists.one(top[0], "Edge type", "edge_type", _columns(others, "(none)"))
    lists.one(top[1], "Time", "time", _columns(others, "(none)"))
    lists.one(middle[0], "The two ends are", "two_kinds", {False: "one kind of node", True: "two kinds of node"})
    lists.one(middle[1], "Repeated edges", "repeats", _REPEATS, help="What becomes of their weights.")
    negative = {"keep": "keep them", "absolute": "drop the sign", "ignore": "use no weights"}
    lists.one(below[0], "Negative weights", "negative_weights", negative)
    lists.one(below[1], "Split of the edges", "edge_split", _columns(others, "(none)"))
    lists.several("The edges' features", "edge_features", others)
    lists.several("The edges' target", "edge_labels", others)
    lists.several("Kinds of the ends: from, then to", "end_kinds", others)


def _nodes(lists: _Lists, preview: Preview) -> None:
    top = st.columns(2)
    lists.one(top[0], "Node name", "name", _columns(preview.node_columns, "(the id)"))
    lists.one(top[1], "Kind of node", "kind", _columns(preview.node_columns, "(none)"))
    _more_targets(lists, preview)
    lists.several("Positions: x, then y", "positions", preview.node_columns)


def _more_targets(lists: _Lists, preview: Preview) -> None:
    if target := lists.shown.get("target"):
        others = [name for name in preview.node_columns if name not in (target, lists.shown.get("id"))]
        lists.several("More columns to predict", "more_targets", others)
        left, right = st.columns(2)
        kinds = {"classes": "classes", "labels": "several labels", "numbers": "numbers"}
        lists.one(left, "What is predicted", "target_kind", kinds)
        if group := preview.counts.get("targets"):
            members = _Lists(preview.counts | source.form().roles.chosen())
            members.one(right, "The one to show", "shown_target", _columns(group))


def _parsing(lists: _Lists) -> None:
    guess = {_GUESSED: _GUESSED}
    top, middle, below = st.columns(2), st.columns(2), st.columns(2)
    lists.one(top[0], "Layout of the table", "layout", guess | _columns(LAYOUTS))
    lists.one(top[1], "Text encoding", "encoding", guess | _columns(_ENCODINGS), accept_new_options=True)
    lists.one(middle[0], "First row of the edges", "header", {**guess, **_FIRST_ROW})
    lists.one(middle[1], "First row of the nodes", "node_header", {**guess, **_FIRST_ROW})
    lists.one(below[0], "Decimal mark", "decimal", guess | {".": "point: 1.5", ",": "comma: 1,5"})
    lists.one(below[1], "03/04/2020 is in", "day_first", {**guess, True: "April", False: "March"})
