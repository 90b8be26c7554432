"""Where an upload comes from: dropped files or pasted text. Until there is either, a small example stands in."""

from __future__ import annotations

from functools import partial

import streamlit as st

from gnnviz.graphs import uploads
from gnnviz.graphs.readers.source import Source
from gnnviz.runs import bundle
from gnnviz.ui import forms, state
from gnnviz.ui.panels import bundles

_EXAMPLE = {
    "edges": """from,to,weight
oak,ash,3
oak,elm,2
ash,elm,1
ash,beech,2
beech,oak,1
beech,birch,2
birch,elm,1
birch,larch,1
larch,pine,2
larch,fir,1
pine,fir,3
pine,spruce,2
spruce,fir,2
spruce,yew,1
yew,cedar,2
cedar,fir,1
""",
    "nodes": """id,height,soil,class
oak,30,clay,broadleaf
ash,35,loam,broadleaf
elm,30,loam,broadleaf
beech,40,chalk,broadleaf
birch,20,sand,broadleaf
larch,35,loam,conifer
pine,30,sand,conifer
fir,45,loam,conifer
spruce,40,clay,conifer
yew,15,chalk,conifer
cedar,,loam,conifer
""",
}


def is_example(upload: uploads.Upload) -> bool:
    return upload.names == ("example", "example nodes")


def take_files(sources: list[Source]) -> None:
    """New files start from the guesses, and from their own name."""
    example = [Source("example", _EXAMPLE["edges"].encode()), Source("example nodes", _EXAMPLE["nodes"].encode())]
    state.remember("upload", uploads.stage(sources or example))
    for name in ("upload-roles", "upload-preview", "upload-name"):
        state.remember(name, None)


def drop_zone() -> None:
    # The widget is emptied by a visit to another page, and that must not pass for the user removing the files.
    dropped = forms.file_box(
        "Graph files",
        "upload-files",
        accept_multiple_files=True,
        on_change=partial(state.remember, "upload-dropped", True),
        label_visibility="collapsed",
    )
    runs = [file for file in dropped if bundle.is_bundle(file) or file.name.endswith(bundle.SUFFIX)]
    if state.remembered("upload-dropped", False):
        take_files([Source(file.name, file.getvalue()) for file in dropped if file not in runs])
        state.remember("upload-dropped", False)
    for file in runs:
        bundles.open_bundle(file, file.name)
    if not dropped:
        st.caption(
            "Drop an edge list, with a table of nodes if you have one: CSV, Excel, GraphML, GEXF, GML, Pajek, "
            "Matrix Market, JSON or npz, zipped or not. A run's bundle opens here too."
        )


def paste_boxes() -> None:
    def pasted(changed: str, words: str) -> None:
        texts = state.remembered("upload-pasted", _EXAMPLE) | {changed: words}
        if changed == "edges" and texts["nodes"] == _EXAMPLE["nodes"] and "oak," not in words:
            texts["nodes"] = ""  # the example's nodes have nothing to do with these edges
        state.remember("upload-pasted", texts)
        take_files([Source(f"pasted {part}", words.encode()) for part, words in texts.items() if words.strip()])

    labels = {"edges": "Edges, or a whole graph", "nodes": "Nodes (optional)"}
    for (part, words), cell in zip(state.remembered("upload-pasted", _EXAMPLE).items(), st.columns(2), strict=True):
        with cell:
            state.controlled(st.text_area, labels[part], f"paste-{part}", words, partial(pasted, part), height=150)


def current() -> uploads.Upload:
    upload = state.remembered("upload", None)
    if upload is None or not upload.folder.exists():
        take_files([])
    return state.remembered("upload", None)  # type: ignore[return-value]
