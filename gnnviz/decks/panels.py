"""A view's canvases as a slide's panels: which can be one, what each is called, and which make a page's point."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from gnnviz.figures.types import Scene, TableScene

_TITLES = {
    "graph": "The graph",
    "degrees": "Degrees",
    "attention": "Edge weights",
    "heads": "Every head",
    "tree": "Computation graph",
    "explanation": "What the prediction rests on",
    "cut": "Fiedler cut",
    "disputed": "Where they disagree",
    "overlay": "Curves",
    "pair-curves": "Curves",
    "disagreements": "The nodes in dispute",
    "matrix-graph": "The graph",
    "matrix-A": "Adjacency",
    "matrix-D": "Degrees",
    "matrix-L": "Laplacian",
}
# For each page, the sets of figures that a new slide begins with. It takes the first set that the page has in full.
_LEADING: dict[str, list[tuple[str, ...]]] = {
    "train": [("graph", "embedding")],
    "errors": [(name, "graph") for name in ("slices", "confusion", "residuals", "calibration", "suspects")],
    "attention": [("attention", "course"), ("attention",), ("heads",)],
    "embeddings": [("embedding", "graph")],
    "inspect": [("graph", "tree"), ("explanation",)],
    "spectrum": [
        *(("eigenvalues", picture) for picture in ("eigenvector", "cut", "spectral-embedding")),
        ("signal", "coefficients", "rebuilt"),
        ("before", "response", "filtered"),
        ("propagated", "roughness"),
    ],
    "compare": [("embedding-A", "embedding-B")],
}
_TABLE_ROWS = 12


def can_be_shown(name: str, scene: Scene) -> bool:
    return scene.get("identity") != "waiting" and not name.endswith("unfolding")


def title(name: str, scene: Scene) -> str:
    return str(_TITLES.get(name) or scene.get("title") or name.replace("-", " ").capitalize())


def leading(page: str, scenes: Mapping[str, Scene]) -> list[str]:
    return list(next((names for names in _LEADING.get(page, ()) if set(names) <= set(scenes)), list(scenes)[:1]))


def share(scene: Scene) -> float:
    """Of a slide's width."""
    return 1.5 if scene["kind"] == "table" and len(scene["columns"]) > 5 else 1


def for_projector(scene: Scene, *, first: bool) -> Scene:
    """Its title goes above the panel. A page may leave a legend to another figure, so the ``first`` always has one."""
    look: dict[str, object] = {"title": None, "bold": True}
    if scene.get("legend") is False:
        look |= {"legend": None} if first else {"title": ""}
    return cast(Scene, {**(_shortened(scene) if scene["kind"] == "table" and scene["columns"] else scene), **look})


def _shortened(table: TableScene) -> Mapping[str, object]:
    """Its first rows, and those that sum it up."""
    count, strong = len(table["columns"][0]["values"]), table.get("strong") or []
    summary = range(min(strong), max(strong) + 1) if strong else range(0)
    others = [row for row in range(count) if row not in summary]
    rows = sorted([*others[: max(_TABLE_ROWS - len(summary), 3)], *summary])
    if len(rows) == count:
        return table

    def cut(whole: Mapping[str, Any], *lists: str) -> dict[str, object]:
        """A column's colours may end before its values do."""
        given = {name: whole[name] for name in lists if whole.get(name) is not None}
        return {**whole, **{name: [items[row] for row in rows if row < len(items)] for name, items in given.items()}}

    return cut(table, "keys") | {
        "columns": [cut(column, "values", "colors", "shades", "texts") for column in table["columns"]],
        "strong": [rows.index(row) for row in strong],
        "note": f"Showing {len(rows)} of {count:,} rows. {table.get('note') or ''}",
    }
