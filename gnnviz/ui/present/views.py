"""The kinds of view that a slide can name. To add one, write a function from ``Given`` to ``Picture`` and list it."""

from __future__ import annotations

from functools import cache

from gnnviz.decks import View, own
from gnnviz.decks.preparing import Preparer
from gnnviz.decks.views import filters, foundations, messages, uses, weighing
from gnnviz.ui.decks import redrawing
from gnnviz.ui.server import pool

VIEWS: dict[str, View] = {
    "pixels": foundations.pixels,
    "laplacian": foundations.laplacian,
    "fourier": foundations.fourier,
    "spectral-filter": filters.spectral_filter,
    "chebyshev": filters.chebyshev,
    "propagation": filters.propagation,
    "renumbering": messages.renumbering,
    "sampling": messages.sampling,
    "informants": weighing.informants,
    "weight-function": weighing.weight_function,
    "tasks": uses.tasks,
    "failures": uses.failures,
    own.VIEW: redrawing.picture,
}


@cache
def preparer() -> Preparer:
    return Preparer(pool(), VIEWS)
