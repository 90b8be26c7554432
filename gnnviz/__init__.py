"""Train graph neural networks and see inside them.

The public API is the names in ``__all__``, ``gnnviz.spectral``, ``gnnviz.graphs.readers``, ``gnnviz.graphs.writers`` and
``gnnviz.graphs.catalogue.load``. The names here are imported on first use, so that ``import gnnviz`` is instant.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gnnviz.errors import Caution, GnnvizError

if TYPE_CHECKING:
    from gnnviz.api import assess, load, open_run, predict, spectrum, train
    from gnnviz.models.reporting import report_weights
    from gnnviz.recorder.recording import Recorder

__all__ = [
    "Caution",
    "GnnvizError",
    "Recorder",
    "assess",
    "load",
    "open_run",
    "predict",
    "report_weights",
    "spectrum",
    "train",
]

_WITH_TORCH = {"Recorder": "gnnviz.recorder.recording", "report_weights": "gnnviz.models.reporting"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gnnviz' has no attribute {name!r}")
    return getattr(import_module(_WITH_TORCH.get(name, "gnnviz.api")), name)
