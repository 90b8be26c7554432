"""A visitor who goes through a page's sections and choices without a browser, and notes what each view shows."""

import json
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import streamlit as st
from google.protobuf.json_format import MessageToDict
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.util import patch_config_options

from gnnviz.analysis.layout import layout
from gnnviz.figures.types import Fixed
from gnnviz.graphs import drafts, drawing, writers
from gnnviz.graphs.readers.source import Source
from gnnviz.runs import Store
from gnnviz.ui import downloads, state
from gnnviz.ui.panels.upload import source

PAGES = ("graph", "upload", "draw", "train", "errors", "spectrum", "attention", "embeddings", "inspect", "compare")
# Every option of these is taken. They choose a page's section.
SECTIONS = ("spectrum-section", "inspection-question", "compare-section")
# These lead away from the graph or the run that is being looked at.
_LEFT_ALONE = ("graph-picker", "run-picker", "study-picker", "pair-A", "pair-B", "predict-on", "setting-", "earlier-")
_MOST_OPTIONS = 7


@dataclass
class View:
    path: tuple  # the page, and the choices that led here
    elements: list = field(default_factory=list)  # each one's type, with its message as a dictionary
    tables: list = field(default_factory=list)
    scenes: dict = field(default_factory=dict)
    downloads: dict = field(default_factory=dict)  # what makes each file, by its name
    choices: list = field(default_factory=list)  # a widget's key, an option that isn't chosen, and what chooses it


def _script(page, session, action):
    import runpy

    import streamlit as st

    from gnnviz.files import app_folder
    from gnnviz.ui import shell

    if "session" not in st.session_state:
        st.session_state.session = session
        action()
    shell.draw(lambda: runpy.run_path(str(app_folder() / "pages" / f"{page}.py")))


class Wanderer:
    def __init__(self, scenes, monkeypatch):
        self.session, self._scenes, self._view = state.Session(), scenes, None
        controlled = state.controlled

        def offer(widget, label, key, value, changed, **more):
            options = list(more.get("options", ())) if "selection_mode" not in more and widget != st.multiselect else []
            ends = [more[end] for end in ("min_value", "max_value") if more.get(end) is not None]
            ends = [(end, end) for end in ends] if isinstance(value, tuple) else ends
            options = [not value] if isinstance(value, bool) else options[:_MOST_OPTIONS] + options[-1:] + ends
            if not key.startswith(_LEFT_ALONE) and not more.get("disabled"):
                self._view.choices += [(key, one, partial(changed, one)) for one in options if one != value]
            return controlled(widget, label, key, value, changed, **more)

        def download(button, label, data, file_name, *rest, **more):
            if not more.get("disabled"):
                self._view.downloads[file_name] = data if callable(data) else lambda: data
            return button(label, data, file_name, *rest, **more)

        monkeypatch.setattr(state, "controlled", offer)
        monkeypatch.setattr(st, "download_button", partial(download, st.download_button))
        monkeypatch.setattr(downloads, "button", partial(download, downloads.button))

    def arrive(self, dataset, run=None, selection=(), file="odd.json"):
        """With the graph chosen, uploaded and, unless it is too large, copied for drawing, and with a run of it open."""

        def opening():
            Store().keep(dataset)
            state.open_run(run) if run else state.open_dataset(dataset)
            self.session.selection, graph = tuple(selection), dataset.graph
            source.take_files([Source(file, writers.to_json(dataset))])
            if not drawing.too_large(graph.num_nodes, graph.num_edges):
                state.remember("draft", drafts.create(replace(graph, positions=layout(graph)), dataset.name).id)

        self.look(("graph",), opening)

    def look(self, path, action=lambda: None):
        """Draw the page ``path[0]`` after an action. An exception fails the test."""
        self._view = view = View(path)
        self._scenes.clear()
        with patch_config_options({"client.showErrorDetails": "full"}):
            app = AppTest.from_function(_script, args=(path[0], self.session, action), default_timeout=300).run()
        assert not app.exception, "\n".join([str(path), app.exception[0].message, *app.exception[0].stack_trace[-4:]])
        for node in app:
            if node.type == "dataframe":
                view.tables.append(node.value)
            elif getattr(node, "proto", None) is not None:
                view.elements.append((node.type, MessageToDict(node.proto)))
        view.scenes = dict(self._scenes)
        return view

    def wander(self, page, rng, steps, action=lambda: None):
        """Yield the page, each of its sections, and the views after this many other choices, drawn at random."""
        tried, waiting, start = set(), [], self._state()
        path = (page,)
        while True:
            yield (view := self.look(path, action))
            here = self._state()
            for key, option, choose in view.choices:
                if (key, str(option)) not in tried and not (key in SECTIONS and len(path) > 1):
                    tried.add((key, str(option)))
                    waiting.append((key in SECTIONS, (*path, f"{key}={option}"), here, choose))
            sections = [place for place, choice in enumerate(waiting) if choice[0]]
            steps -= not sections
            if not waiting or steps < 0:
                break
            _, path, before, action = waiting.pop(sections[0] if sections else rng.integers(len(waiting)))
            self._restore(before)
        self._restore(start)

    def _state(self):
        return {
            name: copy(value) if isinstance(value, dict | list) else value for name, value in vars(self.session).items()
        }

    def _restore(self, fields):
        """In place, since widgets' callbacks hold the session."""
        vars(self.session).update(fields)
        vars(self.session).update(self._state())


def strings(value, where=()):
    """Every text in a scene or a message, with the keys that lead to it."""
    value = value.array if isinstance(value, Fixed) else value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from strings(item, (*where, key))
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype.kind in "OU"):
        for item in value:
            yield from strings(item, where)
    elif isinstance(value, str):
        if where[-1:] == ("spec",):  # a plotly figure
            yield from strings(json.loads(value), (*where, "figure"))
        elif where[-1:] != ("bdata",):
            yield where, value
