"""The role of each column of an upload: shown as guessed, and changeable."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.graphs.readers.roles import GUESS, LAYOUTS, Roles
from gnnviz.graphs.uploads import PARSING, Preview
from gnnviz.ui import state

_ENCODINGS = ("utf-8", "utf-16", "gb18030", "big5", "shift_jis", "euc-kr", "cp1250", "cp1251", "cp1252", "mac-roman")
_GUESSED = "(guess)"
_FIRST_ROW = {True: "column names", False: "data"}


def chosen() -> Roles:
    """Only what the user has changed."""
    return state.remembered("upload-roles", None) or GUESS


def _choose(role: str, value: Any, shown: Mapping[str, Any]) -> None:
    roles = chosen()
    changes: dict[str, Any] = {role: None if value == _GUESSED else value}
    if role in PARSING and role != "decimal":  # the columns may now have other names
        roles = Roles(directed=roles.directed, **{name: getattr(roles, name) for name in PARSING})
    if role == "target":
        changes["target_kind"] = None
    for end, other in (("edge_source", "edge_target"), ("edge_target", "edge_source")):
        if role == end:  # choosing the other end's column swaps the two
            changes[other] = shown[end] if value == shown[other] else shown[other]
    if role == "positions":
        state.remember("upload-first-axis", value if len(value) == 1 else None)
        changes[role] = tuple(value) if len(value) == 2 else ()
    state.remember("upload-roles", replace(roles, **changes))


def controls(preview: Preview) -> None:
    """``preview`` may be that of earlier choices, while the present ones are being read."""
    shown = preview.roles | {role: value for role, value in vars(chosen()).items() if value is not None}

    def one(cell: Any, label: str, role: str, labels: Mapping[Any, str], **more: Any) -> None:
        value = _GUESSED if shown.get(role) is None else shown[role]
        options = list(dict.fromkeys([*labels, value]))
        changed = partial(_choose, role, shown=shown)
        more |= {"options": options, "format_func": lambda option: labels.get(option, str(option))}
        state.controlled(cell.selectbox, label, f"role-{role}", value, changed, **more)

    def several(label: str, role: str, options: Sequence[str], value: Sequence[str], **more: Any) -> None:
        value = [name for name in value if name in options]
        changed = partial(_choose, role, shown=shown)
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
        several("Features", "features", offered, shown.get("features") or ())

    with st.expander("More about how to read it", expanded=bool(preview.error) and not preview.tables):
        guess = {_GUESSED: _GUESSED}
        if preview.node_columns:
            left, right = st.columns(2)
            one(left, "Node name", "name", columns(preview.node_columns, "(the id)"))
            kinds = {"classes": "classes", "numbers": "numbers"}
            one(right, "What is predicted", "target_kind", kinds, disabled=not shown.get("target"))
            axes = shown.get("positions") or state.remembered("upload-first-axis", None) or ()
            several("Positions: x, then y", "positions", preview.node_columns, axes, max_selections=2)
        top, middle, below = st.columns(2), st.columns(2), st.columns(2)
        one(top[0], "Layout of the table", "layout", guess | columns(LAYOUTS))
        one(top[1], "Text encoding", "encoding", guess | columns(_ENCODINGS), accept_new_options=True)
        one(middle[0], "First row of the edges", "header", {**guess, **_FIRST_ROW})
        one(middle[1], "First row of the nodes", "node_header", {**guess, **_FIRST_ROW})
        one(below[0], "Decimal mark", "decimal", guess | {".": "point: 1.5", ",": "comma: 1,5"})
        negative = {"keep": "keep them", "absolute": "drop the sign", "ignore": "use no weights"}
        one(below[1], "Negative weights", "negative_weights", negative)
    if chosen() != GUESS:
        st.button(
            "Back to the guesses",
            icon=":material/undo:",
            type="tertiary",
            on_click=partial(state.remember, "upload-roles", None),
        )
