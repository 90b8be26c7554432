"""A slide of the Graph page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def migrate(choices: Mapping[str, Any], dataset: str) -> tuple[str, dict[str, object]]:
    """The name of the view, and its options."""
    if "graph-colour" not in choices:
        return "graph", {}
    kind, name = choices["graph-colour"]
    return "graph", {"colour": {"target": "target", "graph": name, "column": f"column:{name}"}[kind]}
