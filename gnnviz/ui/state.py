"""One visitor's state. This module alone touches ``st.session_state``.

A reload empties that, so the graph, the run, its epoch, the selection, the drawing and the upload are also kept in the
address, on every page.
"""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, TypeVar

import streamlit as st

from gnnviz import files
from gnnviz.exceptions import GnnvizError, StoreError
from gnnviz.graphs import Dataset, catalogue
from gnnviz.graphs.named import is_reserved
from gnnviz.jobs import cache
from gnnviz.recipes import Recipe, make_recipe
from gnnviz.recipes.models import DEFAULT_MODEL
from gnnviz.runs import Run, Store

T = TypeVar("T")

FIRST_GRAPH = "karate"
# A graph that is known only as a run's copy of it is referred to by this prefix and its digest.
STORED = "stored:"
# A larger selection would make an unwieldy address, so it is kept in the cache, and the address has its key.
_LISTED_NODES = 20
# Remembered under these names, and in the address: the id of the drawing, and the key of the Upload page's form.
_ADDRESSED = ("draft", "upload")
ARRIVAL = "slide-cameras"  # remembered on leaving a slide for the lab: the page, the graph, and the cameras by name
LEFT_SLIDE = "left-slide"  # remembered then too: the parameters of the slide's address
ADDING = "deck-dialog"  # remembered while the dialog that adds a slide is open


@dataclass(frozen=True)
class Action:
    """What a press of one of ``actions``' buttons did."""

    key: str
    ended: float  # by ``time.monotonic``
    destination: str | None


@dataclass
class Session:
    graph: str = FIRST_GRAPH
    run: Run | None = None
    set_aside: Run | None = None  # the run that was open until the recipe was changed
    model: str = ""  # empty for the graph's default
    task: str | None = None  # None follows the data
    settings: dict[str, Any] = field(default_factory=dict)  # only those that the user changed
    device: str = "auto"
    speed: str | None = None  # None follows the graph's size
    epoch: int | None = None  # of the run; None is its best, or while it trains its newest
    playing: bool = False  # the epochs are being played, and each is too fleeting for the address
    selection: tuple[str, ...] = ()  # node ids
    messages: list[str] = field(default_factory=list)
    remembered: dict[str, Any] = field(default_factory=dict)
    page: str = ""
    visit: int = 0  # counts the changes of page, from 1 on the page that the address led to
    destination: str | None = None  # the page that the visitor is being taken to
    pressed: set[str] = field(default_factory=set)  # the keys of the buttons that are yet to act
    last_action: Action | None = None  # unless something has been edited since
    widgets: dict[str, tuple[int, Any]] = field(default_factory=dict)  # how often each was replaced, and its value

    @property
    def sizing_device(self) -> str:
        """The device whose memory a recipe has to fit. With a cluster, this machine's GPU does no training."""
        return "cpu" if os.environ.get("GNNVIZ_CLUSTER") else self.device


# A script's thread serves one visitor.
_session: ContextVar[Session | None] = ContextVar("session", default=None)


def _stored(key: str) -> Any:
    """``st.session_state[key]`` would stop the script if a newer message waits, halfway through a change. This doesn't."""
    return st.session_state.to_dict().get(key)


def session() -> Session:
    if current := _session.get() or _stored("session"):
        _session.set(current)
        return current
    _session.set(current := Session())
    try:
        _read_address(current)
        st.session_state.session = current
    finally:
        _session.set(None)  # should the script be stopped meanwhile, the next one starts afresh
    return current


def _read_address(current: Session) -> None:
    current.graph = st.query_params.get("graph") or FIRST_GRAPH
    if run_id := st.query_params.get("run"):
        try:
            open_run(Store().open(run_id))
        except GnnvizError as error:
            tell(str(error))
    epoch = st.query_params.get("epoch", "")
    current.epoch = int(epoch) if re.fullmatch(r"[0-9]{1,9}", epoch) else None
    current.selection = _addressed_selection()
    current.remembered |= {name: st.query_params[name] for name in _ADDRESSED if name in st.query_params}


def _addressed_selection() -> tuple[str, ...]:
    if not (key := st.query_params.get("group")):
        return tuple(dict.fromkeys(st.query_params.get_all("node")))
    if re.fullmatch(r"[0-9a-f]{24}", key):
        with suppress(StoreError, KeyError):
            return tuple(files.array_json(files.read_arrays(cache.result_path(key))["selection"]))
    tell("The group of nodes in this address is no longer stored. Select it again.")
    return ()


@lru_cache(maxsize=16)
def _group_key(selection: tuple[str, ...]) -> str:
    key = cache.key_of("selection", {"ids": selection})
    with suppress(StoreError):  # on a full disk the selection still works, though its address won't
        cache.store(key, {"selection": files.json_array(selection)})
    return key


def address() -> dict[str, list[str]]:
    """The parameters that keep this state through a reload, on any page. One with no value is to be absent."""
    current = session()
    listed = len(current.selection) <= _LISTED_NODES
    return {
        "graph": [current.graph] if current.graph != FIRST_GRAPH else [],
        "run": [current.run.id] if current.run else [],
        "epoch": [str(current.epoch)] if current.run and current.epoch is not None and not current.playing else [],
        "node": list(current.selection) if listed else [],
        "group": [] if listed else [_group_key(current.selection)],
        **{name: [key] if (key := current.remembered.get(name)) else [] for name in _ADDRESSED},
    }


def sync_address() -> None:
    """Parameters that ``address`` doesn't name are left alone."""
    for name, values in address().items():
        if st.query_params.get_all(name) != values:
            if values:
                st.query_params[name] = values
            else:
                del st.query_params[name]


def choose_graph(reference: str) -> None:
    """The model is kept. Settings that suited the last graph, its run and its selection are not."""
    current = session()
    if reference != current.graph:
        current.graph, current.run, current.task, current.speed = reference, None, None, None
        current.model = "" if current.model == DEFAULT_MODEL else current.model
        current.settings, current.selection, current.set_aside = {}, (), None


def reference_of(dataset: Dataset) -> str:
    """Of a graph that is in the store. One that came in a file goes by its name only if that needs no download."""
    unfetched = dataset.name in catalogue.ENTRIES and not catalogue.cache_path(dataset.name).exists()
    return dataset.name if dataset.origin and is_reserved(dataset.name) and not unfetched else STORED + dataset.digest


def open_dataset(dataset: Dataset) -> None:
    """Choose a graph that is in the store."""
    choose_graph(reference_of(dataset))


def open_recipe(dataset: Dataset, recipe: Recipe) -> None:
    """Take up a graph and settings, with no run. Where its model can't be trained here, the visitor's stay."""
    open_dataset(dataset)
    current, settings = session(), recipe.flat()
    current.run, current.set_aside, current.epoch = None, None, None
    if recipe.own or recipe.model.absence():
        return
    current.model, current.task = settings.pop("model"), settings.pop("task")
    make = partial(make_recipe, dataset, current.model, current.task, device=current.sizing_device)
    defaults = make().flat()
    changed = {name: value for name, value in settings.items() if value != defaults[name]}
    # Some defaults follow other settings, so a value that the changes would move has to be kept as a change too.
    moved = make(**changed).flat()
    current.settings = changed | {name: value for name, value in settings.items() if value != moved[name]}


def open_run(run: Run) -> None:
    """Show a run, with its graph and its settings."""
    open_recipe(run.dataset, run.recipe)
    session().run = run


def go(page: str) -> None:
    """Leave for a page of ``navigation.PAGES`` when the app is next drawn, however often that is interrupted."""
    session().destination = page


def redraw() -> None:
    """As ``st.rerun``, which would overrule a click on another page's link that is waiting its turn."""
    st.session_state.get("session")  # where the script gives way to such a message
    st.rerun()


def tell(message: str) -> None:
    """Show a message when the page is next drawn."""
    session().messages.append(message)


def take_messages() -> list[str]:
    current = session()
    messages, current.messages = current.messages, []
    return messages


def remembered(name: str, default: T) -> T:
    """A panel's own value, which outlives a change of page."""
    return session().remembered.get(name, default)


def remember(name: str, value: Any) -> None:
    session().remembered[name] = value


@lru_cache(maxsize=32)
def _parameters(widget: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(widget).parameters)


def controlled(
    widget: Callable[..., T], label: str, key: str, value: Any, changed: Callable[[Any], None], **more: Any
) -> T:
    """A widget that shows ``value`` and reports a change, so that the truth is kept here and not in the widget.

    Every message from the browser carries every widget's value, and one that is already on its way would report the old
    value as the user's choice. So a widget is never set to a new value: it is replaced, under a new key.
    """
    current = session()
    replaced, shown = current.widgets.get(key, (0, value))
    replaced += _plain(shown) != _plain(value)
    current.widgets[key] = replaced, value
    own_key = f"{key}~{replaced}" if replaced else key

    def report() -> None:
        nonlocal value
        new = _stored(own_key)
        if _plain(new) == _plain(value):  # Streamlit takes any word from a widget that has gone for a change
            return
        value, current.last_action = new, None
        if current.widgets[key][0] == replaced:
            current.widgets[key] = replaced, new
        changed(new)

    takes = _parameters(widget)
    if "index" in takes:
        more["index"] = more["options"].index(value) if value in more["options"] else None
    else:
        more["default" if "default" in takes else "value"] = value
    return widget(label, key=own_key, on_change=report, **more)


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def choice(
    widget: Callable[..., Any], label: str, name: str, options: list[T], default: T | None = None, **more: Any
) -> T:
    """A remembered choice among options that may differ from one graph or run to the next."""
    value = remembered(name, None)
    shown = options[0] if default is None else default
    shown = value if value in options else shown
    return controlled(widget, label, name, shown, lambda chosen: remember(name, chosen), options=options, **more)


def kept(widget: Callable[..., Any], label: str, name: str, default: T, **more: Any) -> T:
    """A widget whose value is remembered."""
    return controlled(widget, label, name, remembered(name, default), lambda value: remember(name, value), **more)


def ticked_rows(key: str) -> list[int]:
    """Of the dataframe with this key."""
    return list(_stored(key)["selection"]["rows"])


def component_event(key: str) -> dict[str, Any]:
    session().last_action = None
    return dict(_stored(key)["event"] or {})
