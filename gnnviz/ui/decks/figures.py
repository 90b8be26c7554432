"""A page's figures as a slide's panels: which can be one, what each is called, and which make a page's point."""

from __future__ import annotations

from collections.abc import Mapping

from gnnviz.figures.encoding import Scene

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
    return scene["kind"] != "timeline" and scene.get("identity") != "waiting" and not name.endswith("unfolding")


def title(name: str, scene: Scene) -> str:
    return str(_TITLES.get(name) or scene.get("title") or name.replace("-", " ").capitalize())


def leading(page: str, scenes: Mapping[str, Scene]) -> list[str]:
    return list(next((names for names in _LEADING.get(page, ()) if set(names) <= set(scenes)), list(scenes)[:1]))


def for_projector(scene: Scene) -> Scene:
    """Its title goes above the panel, and a long table is cut to the rows that fit."""
    scene = scene | {"title": None, "legend": None, "bold": True}
    if scene["kind"] != "table" or not scene["columns"] or (rows := len(scene["columns"][0]["values"])) <= _TABLE_ROWS:
        return scene
    columns = [column | {"values": column["values"][:_TABLE_ROWS]} for column in scene["columns"]]
    return scene | {"columns": columns, "note": f"The first {_TABLE_ROWS} of {rows:,} rows. {scene.get('note') or ''}"}
