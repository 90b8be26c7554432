"""A slide of the Compare page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def migrate(choices: Mapping[str, Any], dataset: str) -> tuple[str, dict[str, object]]:
    """The name of the view, and its options."""
    section = choices.get("compare-section", "runs")
    if section == "runs":
        return "curves", {"curve": choices.get("compare-curve", "validation score").replace(" ", "_")}
    if section == "pair":
        return "pair", {"method": "tsne" if choices.get("pair-projection") == "t-SNE" else "pca"}
    return section, {}
