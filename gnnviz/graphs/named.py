"""Datasets by name. A name is never taken for a path here, so this is safe to call with a visitor's text."""

from __future__ import annotations

import difflib

from gnnviz.errors import GraphError
from gnnviz.graphs import builtin, catalogue
from gnnviz.graphs.dataset import Dataset


def load_named(reference: str, progress: catalogue.Progress | None = None) -> Dataset:
    """A built-in graph, with any settings after a colon, or a catalogue set."""
    if settings := builtin.parse(reference):
        return builtin.build(settings)
    name = reference.strip().lower()
    if name in catalogue.ENTRIES:
        return catalogue.load(name, progress)
    known = [*builtin.BUILTINS, *catalogue.ENTRIES]
    close = difflib.get_close_matches(name, known, n=1)
    remedy = f"Did you mean '{close[0]}'?" if close else f"The names are: {', '.join(known)}."
    raise GraphError(f"There is no graph called '{reference}'. {remedy}")
