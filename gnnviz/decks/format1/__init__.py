"""The migration of a deck from format 1, in which a slide held a page's name, its widgets' keys and their labels.

A module for each page turns those into a view's name and its options. They write out every name, so that they go on
giving format 2 whatever becomes of the views.
"""

from __future__ import annotations

from typing import Any

from gnnviz.decks.format1 import compare, graph, runs, spectrum

_PAGES = {
    "graph": graph.migrate,
    "spectrum": spectrum.migrate,
    "compare": compare.migrate,
    "train": runs.training,
    "attention": runs.attention,
    "embeddings": runs.embeddings,
    "inspect": runs.inspection,
}
# Without a run, their pages showed the graph alone.
_OF_A_RUN = ("attention", "embeddings", "inspection", "learned-filters")


def migrate(deck: dict[str, Any]) -> dict[str, Any]:
    """The deck in format 2. Whatever is damaged in it is left as it is, for the reader to refuse."""
    slides = deck.get("slides", [])
    return deck | {"format": 2, "slides": list(map(_slide, slides)) if isinstance(slides, list) else slides}


def _slide(slide: Any) -> Any:
    view = slide.get("view") if isinstance(slide, dict) else None
    return slide | {"view": _view(view)} if isinstance(view, dict) else slide


def _view(old: dict[str, Any]) -> dict[str, Any]:
    view = dict(old)
    page, choices = view.pop("page", None), view.pop("choices", {})
    shared = {"epoch": view.pop("epoch", None), "selection": view.pop("selection", [])}
    try:
        name, options = _PAGES[page](choices, old["dataset"])
        projections = runs.projections(choices, view.get("run"))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        # Such choices spoiled only their own slide, and no view takes this option, so that stays so.
        name, options, projections = "preview" if page in list(_PAGES) else "", {"unreadable": True}, []
    if name in _OF_A_RUN and not view.get("run"):
        name, options = "preview", {}
    return view | {"name": name, "options": options | shared, "projections": projections}
