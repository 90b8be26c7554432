"""The controls of a page's first view in its address. An address can choose only what a control offers."""

from __future__ import annotations

from contextlib import suppress

import streamlit as st

from gnnviz.ui import state
from gnnviz.views.board import Board, Changes
from gnnviz.views.controls import Choice, Control, Slider, Toggle
from gnnviz.views.view import Options

_ASKED = "controls-in-address"


def _written(value: object) -> str:
    return ":".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _controls(board: Board) -> dict[str, Control]:
    return {each.name: each for each in board.find(Control) if isinstance(each, Choice | Slider | Toggle)}


def _own_fields(options: Options) -> list[str]:
    return [name for name in type(options).model_fields if name not in Options.model_fields]


def _changes(control: Control, written: str) -> Changes:
    if isinstance(control, Slider):
        with suppress(ValueError, OverflowError):
            ends = control.value if isinstance(control.value, tuple) else (control.value,)
            read = tuple(type(end)(float(part)) for end, part in zip(ends, written.split(":"), strict=True))
            if all(control.low <= each <= control.high for each in read):
                return control.changes(tuple(sorted(read)) if len(read) > 1 else read[0])
        return {}
    offered = control.labels if isinstance(control, Choice) else (False, True)
    return next((control.changes(value) for value in offered if _written(value) == written), {})


def next_change(board: Board, options: Options) -> Changes:
    """One of those that the visitor's first address asks for. Each may bring other controls, so ask again."""
    if (asked := state.remembered(_ASKED, None)) is None:
        asked = {name: st.query_params[name] for name in _own_fields(options) if name in st.query_params}
        state.remember(_ASKED, asked)
    for name, control in _controls(board).items():
        if name in asked and (changes := _changes(control, asked.pop(name))):
            return changes
    if not board.waiting:
        asked.clear()
    return {}


def follow(board: Board, options: Options) -> None:
    """What stands at its default is left out."""
    shown, usual, awaited = _controls(board), type(options)(), state.remembered(_ASKED, dict[str, str]())
    for name in (name for name in _own_fields(options) if name not in awaited):
        value = getattr(options, name)
        if name not in shown or value in (None, getattr(usual, name)):
            if name in st.query_params:
                del st.query_params[name]
        elif st.query_params.get(name) != _written(value):
            st.query_params[name] = _written(value)
