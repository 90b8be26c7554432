"""What an upload comes to under the chosen roles: its picture, its import report and the first rows of its tables."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import streamlit as st

from gnnviz.caching import cached
from gnnviz.graphs import Dataset, uploads
from gnnviz.graphs.dataset import read_dataset
from gnnviz.graphs.uploads import Preview, Upload
from gnnviz.jobs.work import own_graphs
from gnnviz.ui import state, text, work
from gnnviz.ui.boards import host
from gnnviz.ui.panels import saved_graphs
from gnnviz.ui.panels.upload import source
from gnnviz.views.own_graphs import upload_view

_EDGE_ROLES = {"edge_features": "feature", "end_kinds": "kind", "edge_split": "split", "edge_labels": "to predict"}
_EDGE_ROLES |= {"edge_source": "from", "edge_target": "to", "weight": "weight", "edge_type": "type", "time": "time"}
_NODE_ROLES = {"features": "feature", "positions": "position", "name": "name", "id": "id", "kind": "kind"}
_NODE_ROLES |= {"target": "to predict", "more_targets": "to predict"}

_examined = lru_cache(maxsize=32)(uploads.examine)


@cached(3)
def _dataset(path: Path) -> Dataset:
    return read_dataset(path)


def read(upload: Upload) -> Preview | None:
    """What the files come to, or ``None`` while a worker reads them, with its progress shown here."""
    form = source.form()
    if upload.small:
        preview = _examined(upload, form.roles, form.picks)
    elif found := work.result(own_graphs.examine(upload, form.roles, form.picks), "Read the files"):
        preview = found
    else:
        return None
    state.remember("upload-preview", (upload, preview))
    return preview


def dataset() -> Dataset | None:
    """The graph that the present files give, once they have been read."""
    preview = source.last_preview()
    return _dataset(source.current().folder / preview.dataset) if preview and preview.dataset else None


def toolbar(upload: Upload, preview: Preview) -> None:
    def rename(typed: str) -> None:
        source.enter(replace(source.form(), name=typed if typed.strip() else None))

    name = source.form().name or preview.name
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_summary(preview.counts), width="stretch")
        saved_graphs.name_box("upload-name", name, rename)
        saved_graphs.save_button(lambda: saved_graphs.save(_dataset(upload.folder / preview.dataset), name))
        saved_graphs.train_button(lambda: saved_graphs.train(_dataset(upload.folder / preview.dataset), name))


def _summary(facts: dict[str, Any]) -> str:
    nouns = ["graph"] * (facts["graphs"] > 1) + ["node", "edge", "feature"]
    counts = [f"**{facts[noun + 's']:,}** {noun}{'s' * (facts[noun + 's'] != 1)}" for noun in nouns]
    return " · ".join(counts)


def picture(upload: Upload, preview: Preview) -> None:
    origin = f"Read from {', '.join(upload.names[:4])}{' and more' * (len(upload.names) > 4)}."
    if source.form().upload is None:
        origin = "This is a made-up example, until you drop or paste your own."
    host.show(upload_view(preview, origin), _dataset(upload.folder / preview.pictured))


def tables(preview: Preview) -> None:
    import pandas as pd  # slow to import, and not needed until the picture is on screen

    for place, table in enumerate(preview.tables):
        if not table["rows"]:
            continue
        roles: dict[str, str] = {}
        for role, word in (_NODE_ROLES if place else _EDGE_ROLES).items():
            names = preview.roles.get(role) or ()
            roles |= dict.fromkeys([names] if isinstance(names, str) else names, word)
        frame = pd.DataFrame(**table["head"]).rename_axis(table["unit"])
        frame.columns = [f"{name} → {roles[name]}" if roles.get(name, name) != name else name for name in frame.columns]
        st.dataframe(frame, height=min(38 + 28 * len(frame), 206), row_height=28, key=f"upload-table-{place}")
        what = "Rows" if not preview.edge_columns else "Nodes" if place else "Edges"
        text.caption(
            f"{what} in {table['name']}: {len(frame):,} of {table['rows']:,} rows",
            f"and {frame.shape[1]} of {table['width']:,} columns" if frame.shape[1] < table["width"] else "",
            "as written, with an arrow to a column's role.",
        )
