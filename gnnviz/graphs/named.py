"""Datasets by name. A name is never taken for a path here, so this is safe to call with a visitor's text."""

from __future__ import annotations

import difflib

from gnnviz.exceptions import GraphError
from gnnviz.graphs import builtin, catalogue, saved
from gnnviz.graphs.dataset import Dataset


def is_reserved(name: str) -> bool:
    """Whether a built-in graph or the catalogue has this name, which then hides a saved graph of the same one."""
    name = name.strip().lower()
    return name.partition(":")[0].strip() in builtin.BUILTINS or name in catalogue.ENTRIES


def is_named(reference: str) -> bool:
    return is_reserved(reference) or saved.exists(reference)


def load_named(reference: str, progress: catalogue.Progress | None = None) -> Dataset:
    """A built-in graph, with any settings after a colon, a catalogue set, or a graph that the user saved."""
    if settings := builtin.parse(reference):
        return builtin.build(settings)
    name = reference.strip().lower()
    if name in catalogue.ENTRIES:
        return catalogue.load(name, progress)
    if saved.exists(reference):
        return saved.load(reference)
    known = [*builtin.BUILTINS, *catalogue.ENTRIES, *saved.names()]
    close = difflib.get_close_matches(name, known, n=1)
    remedy = f"Did you mean '{close[0]}'?" if close else f"The names are: {', '.join(known)}."
    raise GraphError(f"There is no graph called '{reference}'. {remedy}")
