"""A slide of the Spectrum page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_PICTURES = {"Eigenvector": "eigenvector", "Fiedler cut": "cut", "Spectral embedding": "embedding"}
_LEARNED = {"learned-layer": "layer", "learned-channel": "channel"}
_RENAMED = {
    "spectrum-member": "member",
    "spectrum-weights": "negative_weights",
    "spectrum-laplacian": "laplacian",
    "spectrum-signal": "signal",
    "signal-class": "label",
    "signal-feature": "feature",
    "signal-layer": "layer",
    "signal-channel": "channel",
    "filter-kind": "filter",
    "filter-order": "order",
    "filter-handles": "handles",
    "propagation-kind": "matrix",
    "propagation-loops": "self_loops",
    "propagation-step": "steps",
}
# These names went on with what their value was for: a graph's digest, or its number of eigenvalues.
_SUFFIXED = {"eigenvector-": "eigenvector", "fourier-kept-": "kept"}
# These went on with the scale of their value: λmax, or the unit of time. The option is a multiple of that.
_SCALED = {"filter-Cut-off-": "cutoff", "filter-Softness-": "softness", "filter-Band-": "band", "filter-time-": "time"}


def migrate(choices: Mapping[str, Any], dataset: str) -> tuple[str, dict[str, object]]:
    """The name of the view, and its options."""
    section = choices.get("spectrum-section", "spectrum")
    names = _LEARNED if section == "learned" else _RENAMED
    options: dict[str, object] = {new: choices[old] for old, new in names.items() if old in choices}
    if section == "learned":
        return "learned-filters", options
    if "spectrum-picture" in choices:
        options["picture"] = _PICTURES[choices["spectrum-picture"]]
    for name, value in choices.items():
        options |= {new: value for start, new in _SUFFIXED.items() if name.startswith(start)}
        for start, new in _SCALED.items():
            if name.startswith(start):
                scale = float(name.removeprefix(start))
                options[new] = [end / scale for end in value] if new == "band" else round(value / scale, 9)
    return section, options
