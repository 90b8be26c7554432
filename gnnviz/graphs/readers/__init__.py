"""Users' own graphs: files, folders, pasted text, pandas tables, matrices and networkx graphs.

Reading has three steps, so that a preview can change a role without reading the file again::

    tables = parse(Source("edges.csv", content), [Source("nodes.csv", other)])
    roles = guess_roles(tables, Roles(target="party"))
    dataset = build(tables, roles, "senate")

``read_path``, ``read_frames``, ``read_matrix`` and ``read_networkx`` take all three at once. Names are imported on
first use, as most of them bring in Arrow.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gnnviz.graphs.readers.questions import Question, Reading
from gnnviz.graphs.readers.roles import LAYOUTS, Roles

if TYPE_CHECKING:
    from gnnviz.graphs.readers.builder import build
    from gnnviz.graphs.readers.edge_file import sort_files
    from gnnviz.graphs.readers.parser import parse
    from gnnviz.graphs.readers.read import read_frames, read_matrix, read_networkx, read_path, read_sources
    from gnnviz.graphs.readers.role_guesses import guess_roles
    from gnnviz.graphs.readers.source import Source
    from gnnviz.graphs.readers.tables import Table, Tables

__all__ = [
    "LAYOUTS",
    "Question",
    "Reading",
    "Roles",
    "Source",
    "Table",
    "Tables",
    "build",
    "guess_roles",
    "parse",
    "read_frames",
    "read_matrix",
    "read_networkx",
    "read_path",
    "read_sources",
    "sort_files",
]

_MODULES = {
    "Source": "source",
    "Table": "tables",
    "Tables": "tables",
    "build": "builder",
    "guess_roles": "role_guesses",
    "parse": "parser",
    "sort_files": "edge_file",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'read')}"), name)
