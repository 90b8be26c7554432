"""The lab's controls, which remember their values from one section or graph to the next."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from gnnviz.ui import state

T = TypeVar("T")


def menu(label: str, name: str, labels: Mapping[T, str], width: Any = "stretch", default: T | None = None) -> T:
    """A list whose entries speak for themselves, so that its label is only for screen readers."""
    return state.choice(
        st.selectbox,
        label,
        name,
        list(labels),
        default,
        format_func=labels.get,
        label_visibility="collapsed",
        width=width,
    )


def slider(label: str, name: str, low: Any, high: Any, default: Any, **more: Any) -> Any:
    """A remembered slider. A value that no longer fits its range gives way to the default."""
    if low == high:
        return low
    value = state.remembered(name, default)
    value = value if low <= np.min(value) and np.max(value) <= high else default
    return state.controlled(
        st.slider, label, name, value, lambda new: state.remember(name, new), min_value=low, max_value=high, **more
    )
