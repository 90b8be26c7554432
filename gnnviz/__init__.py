"""Train graph neural networks and see inside them.

The public API is the names in ``__all__``, ``gnnviz.spectral``, ``gnnviz.graphs.readers``, ``gnnviz.graphs.writers`` and
``gnnviz.graphs.catalogue.load``. The names here are imported on first use, so that ``import gnnviz`` is instant.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gnnviz.exceptions import Caution, GnnvizError

if TYPE_CHECKING:
    from gnnviz.api import assess, load, open_run, predict, show, spectrum, train
    from gnnviz.models.reporting import report_weights
    from gnnviz.recorder.recording import Recorder
    from gnnviz.reports.explanation import explain
    from gnnviz.reports.mistakes import errors
    from gnnviz.reports.studies import best, compare, sweep

__all__ = [
    "Caution",
    "GnnvizError",
    "Recorder",
    "assess",
    "best",
    "compare",
    "errors",
    "explain",
    "load",
    "open_run",
    "predict",
    "report_weights",
    "show",
    "spectrum",
    "sweep",
    "train",
]

_HOMES = {"Recorder": "recorder.recording", "report_weights": "models.reporting", "explain": "reports.explanation"}
_HOMES |= {"errors": "reports.mistakes"} | dict.fromkeys(("best", "compare", "sweep"), "reports.studies")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gnnviz' has no attribute {name!r}")
    return getattr(import_module(f"gnnviz.{_HOMES.get(name, 'api')}"), name)
