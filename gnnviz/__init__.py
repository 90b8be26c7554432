"""Train graph neural networks and see inside them.

The public API is the names in ``__all__``, ``gnnviz.spectral``, ``gnnviz.graphs.readers``, ``gnnviz.graphs.writers`` and
``gnnviz.graphs.catalogue.load``. The names here are imported on first use, so that ``import gnnviz`` is instant.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gnnviz.errors import Caution, GnnvizError

if TYPE_CHECKING:
    from gnnviz.api import assess, load, open_run, predict, spectrum, train
    from gnnviz.recorder.recording import Recorder

__all__ = ["Caution", "GnnvizError", "Recorder", "assess", "load", "open_run", "predict", "spectrum", "train"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gnnviz' has no attribute {name!r}")
    if name == "Recorder":  # apart from the others, which don't need torch
        from gnnviz.recorder.recording import Recorder

        return Recorder
    from gnnviz import api

    return getattr(api, name)
