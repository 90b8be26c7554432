"""Widgets for files, and for settings, derived from their fields."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from gnnviz.graphs.readers.limits import LIMITS
from gnnviz.settings import Settings, bounds, choices
from gnnviz.ui import state, text

# Why a value of a setting can't be used, if it can't.
Objection = Callable[[str, Any], str | None]


def select(
    label: str,
    key: str,
    value: str,
    labels: Mapping[str, str],
    changed: Callable[[Any], None],
    reasons: Mapping[str, str],
    **more: Any,
) -> None:
    """A choice in which the options that have ``reasons`` are marked, and are refused with that reason."""

    def choose(option: str) -> None:
        if option in reasons:
            state.tell(reasons[option])
        else:
            changed(option)

    def shown(option: str) -> str:
        return f"{labels[option]} (unavailable)" if option in reasons else labels[option]

    explained = [
        more.pop("help", None),
        *(f"**{text.plain(labels[o])}**: {text.plain(why)}" for o, why in reasons.items()),
    ]
    more["help"] = "\n\n".join(filter(None, explained)) or None
    state.controlled(
        st.selectbox, label, key, value, choose, options=list(labels), format_func=shown, filter_mode=None, **more
    )


def file_box(label: str, key: str, **more: Any) -> Any:
    """An uploader that offers no more than the server accepts, which is counted with the rest of the request."""
    most = min(LIMITS["bytes"] // 2**20, st.get_option("server.maxUploadSize") - 1)
    return st.file_uploader(label, key=key, max_upload_size=max(most, 1), **more)


def field(group: Settings, name: str, changed: Callable[[str, Any], None], objection: Objection | None = None) -> None:
    described, value = group.settings()[name], getattr(group, name)
    label, key = text.plain(described.title or name), f"setting-{type(group).__name__}-{name}"

    def report(new: Any) -> None:
        changed(name, new)

    if labels := choices(described):
        reasons = {
            option: why for option in labels if objection and option != value and (why := objection(name, option))
        }
        select(label, key, value, labels, report, reasons, help=described.description)
        return
    low, high = bounds(described)
    more: dict[str, Any] = {"help": described.description}
    widget: Callable[..., Any]
    if described.annotation is bool:
        widget = st.toggle
    elif described.annotation is int:
        widget, more = st.number_input, more | {"min_value": low, "max_value": high, "step": 1}
    elif described.annotation is float and None in (low, high):
        widget, value, more = (
            st.number_input,
            float(value),
            more | {"format": "%g", "step": abs(described.default) / 5 or 0.1},
        )
    elif described.annotation is float:
        value, more = float(value), more | {"min_value": float(low), "max_value": float(high)}
        # A rate spans orders of magnitude, which a slider can't reach.
        rate = 0 < described.default < 0.05
        widget = st.number_input if rate else st.slider
        more |= {"format": "%g", "step": described.default / 5} if rate else {"step": 0.01}
    else:
        widget, value = st.text_input, ",".join(map(str, value)) if isinstance(value, tuple) else value
    state.controlled(widget, label, key, value, report, **more)


def fields(
    group: Settings,
    changed: Callable[[str, Any], None],
    objection: Objection | None = None,
    *,
    skip: tuple[str, ...] = (),
    columns: int = 2,
) -> None:
    """Every setting of a group, in rows."""
    names = [name for name in group.settings() if name not in skip]
    for start in range(0, len(names), columns):
        for name, cell in zip(
            names[start : start + columns], st.columns(columns, vertical_alignment="bottom"), strict=False
        ):
            with cell:
                field(group, name, changed, objection)
