"""The role of each column of an upload: shown as guessed, and changeable."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.graphs import uploads
from gnnviz.graphs.readers.roles import GUESS, LAYOUTS, Roles
from gnnviz.graphs.uploads import PARSING, Preview
from gnnviz.ui import actions, state
from gnnviz.ui.panels.upload import source

_ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5", "shift_jis", "euc-kr", "cp1250", "cp1251", "cp1252", "mac-roman")
_GUESSED = "(guess)"
_FIRST_ROW = {True: "column names", False: "data"}


def _choose(role: str, value: Any, shown: Mapping[str, Any]) -> None:
    form = source.form()
    roles = form.roles
    changes: dict[str, Any] = {role: None if value == _GUESSED else value}
    if role in PARSING and role != "decimal":  # the columns may now have other names
        roles = Roles(directed=roles.directed, **{name: getattr(roles, name) for name in PARSING})
        form = replace(form, picks=())
    if role == "target":
        changes["target_kind"] = None
    for end, other in (("edge_source", "edge_target"), ("edge_target", "edge_source")):
        if role == end:  # choosing the other end's column swaps the two
            changes[other] = shown[end] if value == shown[other] else shown[other]
    if role == "positions":
        state.remember("upload-first-axis", value if len(value) == 1 else None)
        changes[role] = tuple(value) if len(value) == 2 else ()
    source.enter(replace(form, roles=replace(roles, **changes)))


def _pick(features: Sequence[str], guessed: Sequence[str], offered: Sequence[str]) -> None:
    """Note the chosen features. Only the difference is kept, since the list on screen may be that of the target before."""
    form = source.form()
    before = uploads.picked(guessed, form.picks)
    changes = {name: name in features for name in offered if (name in features) != (name in before)}
    earlier = [pick for pick in form.picks if pick[0] not in changes]
    source.enter(replace(form, picks=(*earlier, *changes.items())))


def _guess_again() -> None:
    source.enter(replace(source.form(), roles=GUESS, picks=()))


def controls(preview: Preview) -> None:
    """A list for each role. ``preview`` may be that of earlier choices, while the present ones are being read."""
    form = source.form()
    shown = preview.roles | {role: value for role, value in vars(form.roles).items() if value is not None}

    def one(cell: Any, label: str, role: str, labels: Mapping[Any, str], **more: Any) -> None:
        value = _GUESSED if shown.get(role) is None else shown[role]
        options = list(dict.fromkeys([*labels, value]))
        changed = partial(_choose, role, shown=shown)
        more |= {"options": options, "format_func": lambda option: labels.get(option, str(option))}
        state.controlled(cell.selectbox, label, f"role-{role}", value, changed, **more)

    def several(
        label: str, role: str, options: Sequence[str], value: Sequence[str], changed: Callable[[Any], None], **more: Any
    ) -> None:
        value = [name for name in value if name in options]
        state.controlled(
            st.multiselect, label, f"role-{role}", value, changed, options=options, placeholder="none", **more
        )

    def columns(names: Sequence[str], none: str | None = None) -> dict[str, str]:
        return ({"": none} if none else {}) | {name: name for name in names}

    if preview.edge_columns:
        top, below = st.columns(2), st.columns(2)
        one(top[0], "Edges go from", "edge_source", columns(preview.edge_columns))
        one(top[1], "Edges go to", "edge_target", columns(preview.edge_columns))
        one(below[0], "Weight", "weight", columns(preview.edge_columns, "(none)"))
        one(below[1], "Direction", "directed", {False: "undirected", True: "directed"})
    if preview.node_columns:
        left, right = st.columns(2)
        one(left, "Node id", "id", columns(preview.node_columns, "(row number)"))
        none = "(each graph's label)" if preview.statistics.get("graphs", 1) > 1 else "(none)"
        one(right, "Column to predict", "target", columns(preview.node_columns, none))
    if preview.feature_columns:
        offered = [name for name in preview.feature_columns if name != shown.get("target")]
        guessed = shown.get("features") or ()
        pick = partial(_pick, guessed=guessed, offered=offered)
        several("Features", "features", offered, uploads.picked(guessed, form.picks), pick)

    with st.expander("More about how to read it", expanded=bool(preview.error) and not preview.tables):
        guess = {_GUESSED: _GUESSED}
        if preview.node_columns:
            left, right = st.columns(2)
            one(left, "Node name", "name", columns(preview.node_columns, "(the id)"))
            kinds = {"classes": "classes", "labels": "several labels", "numbers": "numbers"}
            one(right, "What is predicted", "target_kind", kinds, disabled=not shown.get("target"))
            axes = shown.get("positions") or state.remembered("upload-first-axis", None) or ()
            place = partial(_choose, "positions", shown=shown)
            several("Positions: x, then y", "positions", preview.node_columns, axes, place, max_selections=2)
        top, middle, below = st.columns(2), st.columns(2), st.columns(2)
        one(top[0], "Layout of the table", "layout", guess | columns(LAYOUTS))
        one(top[1], "Text encoding", "encoding", guess | columns(_ENCODINGS), accept_new_options=True)
        one(middle[0], "First row of the edges", "header", {**guess, **_FIRST_ROW})
        one(middle[1], "First row of the nodes", "node_header", {**guess, **_FIRST_ROW})
        one(below[0], "Decimal mark", "decimal", guess | {".": "point: 1.5", ",": "comma: 1,5"})
        negative = {"keep": "keep them", "absolute": "drop the sign", "ignore": "use no weights"}
        one(below[1], "Negative weights", "negative_weights", negative)
    if form.roles != GUESS or form.picks:
        actions.button("Back to the guesses", _guess_again, "guess-again", icon=":material/undo:", type="tertiary")
