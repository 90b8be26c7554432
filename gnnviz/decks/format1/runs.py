"""A slide of the Train, Attention, Embeddings or Inspect page. Each function gives the view's name, and its options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Migrated = tuple[str, dict[str, object]]

# An option's name, by the key of its widget. Where the widget held a label, the value that each label stands for follows.
_TRAINING = {"gallery": ("gallery", {"All graphs": "all", "Mistakes": "mistakes", "Unlabelled": "unlabelled"})}
_ATTENTION = {
    "weights-layer": "layer",
    "head": "head",
    "weights-scale": ("scale", {"Raw": "raw", "Relative": "relative"}),
    "weights-least-False": "threshold",
    "weights-least-True": "relative_threshold",
    "weights-top": "top",
}
_EMBEDDINGS = {
    "projection": ("method", {"t-SNE": "tsne", "PCA": "pca", "3-D": "pca3"}),
    "embedding-layer": "layer",
    "embedding-colour": "colour",
    "embedding-edges": "edges",
    "perplexity": "perplexity",
    "tsne-seed": "seed",
}
_INSPECTION = {
    "inspect-part": ("question", {"Computation": "computation", "Why": "why", "What if": "what_if"}),
    "sampled": ("sampled", {"Sampled": True, "All neighbours": False}),
    "sample": "sample",
    "inspect-place": "step",
    "what-if-feature": "feature",
}


def _options(choices: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, object]:
    options = {}
    for key in filter(lambda key: choices.get(key) is not None, names):
        name, values = (names[key], None) if isinstance(names[key], str) else names[key]
        options[name] = values[choices[key]] if values else choices[key]
    return options


def training(choices: Mapping[str, Any], dataset: str) -> Migrated:
    return "training", _options(choices, _TRAINING)


def attention(choices: Mapping[str, Any], dataset: str) -> Migrated:
    return "attention", _options(choices, _ATTENTION)


def embeddings(choices: Mapping[str, Any], dataset: str) -> Migrated:
    return "embeddings", _options(choices, _EMBEDDINGS) | {"input_measured": bool(choices.get("inputs-of"))}


def inspection(choices: Mapping[str, Any], dataset: str) -> Migrated:
    changes: object = next((value for key, value in choices.items() if key.startswith("changes-")), [])
    return "inspection", _options(choices, _INSPECTION) | {"changes": changes}


def projections(choices: Mapping[str, Any], run: str | None) -> list[dict[str, object]]:
    """The embeddings that were on screen. An array was stored as its ``points`` and its ``dimensions``."""
    found = []
    for key, value in choices.items():
        if key == "live-embedding" and run and value:
            found.append({"run": run, "name": "2d", **value})
        elif key in ("frame-2", "frame-3"):
            found.append({"run": value[0]["run"], "name": f"{key[-1]}d", **value[1]})
        elif key.startswith("tsne-") and key != "tsne-seed":
            found.append({"run": key.removeprefix("tsne-"), "name": "tsne", "tsne": value[0], **value[1]})
    return found
