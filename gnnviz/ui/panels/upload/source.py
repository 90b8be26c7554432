"""Where an upload comes from: dropped files or pasted text. Until there is either, a small example stands in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from gnnviz.exceptions import StoreError
from gnnviz.graphs import upload_forms, uploads
from gnnviz.graphs.readers.source import Source
from gnnviz.graphs.upload_forms import UploadForm, Way
from gnnviz.graphs.uploads import Preview, Upload
from gnnviz.runs import bundle
from gnnviz.ui import access, actions, forms, state, text
from gnnviz.ui.panels import bundle_upload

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


def form() -> UploadForm:
    """What the visitor has entered. A link that someone else has handed round doesn't bring their files along."""
    if key := state.remembered("upload", None):
        try:
            if access.owns((found := upload_forms.load(key)).maker):
                return found
        except StoreError as error:
            state.tell(str(error))
        state.remember("upload", None)
    return UploadForm()


def enter(changed: UploadForm) -> None:
    state.remember("upload", upload_forms.store(replace(changed, maker=access.visitor())))


def current() -> Upload:
    """The files or the text that are read, or else the example."""
    if upload := form().upload:
        return upload
    example = state.remembered("upload-example", None)
    if example is None or not uploads.renew(example.key):
        example = uploads.stage([Source(f"example {part}", words.encode()) for part, words in _EXAMPLE.items()])
        state.remember("upload-example", example)
    return example


def last_preview() -> Preview | None:
    """The newest finished preview of the present files."""
    upload, preview = state.remembered("upload-preview", (None, None))
    return preview if upload == current() else None


def _give(way: Way, upload: Upload) -> None:
    preview = last_preview()
    enter(form().giving(way, upload, preview.tables[0]["name"] if preview and preview.tables else ""))


def take_files(new: Sequence[Source], without: Sequence[str] = ()) -> None:
    """Add files to those that were dropped before. They take the place of any with the same name."""
    gone = {*without, *(source.name for source in new)}
    _give("dropped", uploads.stage([*(one for one in form().sources("dropped") if one.name not in gone), *new]))


def drop_zone() -> None:
    """The uploader, which holds the files of this visit to the page, and a list of those from before or from a reload."""
    key = f"upload-files-{state.session().visit}"
    boxed = forms.file_box("Graph files", key, accept_multiple_files=True, label_visibility="collapsed")
    runs = [file for file in boxed if bundle.is_bundle(file) or file.name.endswith(bundle.SUFFIX)]
    dropped = [file for file in boxed if file not in runs]
    names, before = {file.file_id: file.name for file in dropped}, state.remembered(key, dict[str, str]())
    if names != before:
        take_files([Source(file.name, file.getvalue()) for file in dropped], list(before.values()))
        state.remember(key, names)
    for file in runs:
        bundle_upload.open_bundle(file, file.name)
    kept = form().given.get("dropped")
    for name in dict.fromkeys(name for name in (kept.names if kept else ()) if name not in names.values()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/draft: {text.plain(name)}", width="stretch")
            remove = partial(take_files, [], [name])
            actions.button("Remove", remove, f"remove-{name.encode(errors='replace').hex()}", type="tertiary")
    if not (kept and kept.names):
        st.caption(
            "Drop an edge list, with any tables of nodes: CSV, Excel, GraphML, GEXF, GML, Pajek, "
            "Matrix Market, JSON or npz, zipped or not. A run's bundle opens here too."
        )
    _way_back("dropped", "Read these files instead of the pasted text")


def _pasted() -> dict[str, str]:
    if "pasted" not in (entered := form()).given:
        return _EXAMPLE
    texts = {source.name: source.content.decode() for source in entered.sources("pasted")}
    return {part: texts.get(f"pasted {part}", "") for part in _EXAMPLE}


def paste_boxes() -> None:
    def paste(changed: str, words: str) -> None:
        texts = _pasted() | {changed: words}
        if changed == "edges" and texts["nodes"] == _EXAMPLE["nodes"] and "oak," not in words:
            texts["nodes"] = ""  # the example's nodes have nothing to do with these edges
        filled = [Source(f"pasted {part}", words.encode()) for part, words in texts.items() if words.strip()]
        _give("pasted", uploads.stage(filled))

    labels = {"edges": "Edges, or a whole graph", "nodes": "Nodes (optional)"}
    for (part, words), cell in zip(_pasted().items(), st.columns(2), strict=True):
        with cell:
            state.controlled(st.text_area, labels[part], f"paste-{part}", words, partial(paste, part), height=150)
    _way_back("pasted", "Read this text instead of the files")


def _way_back(way: Way, label: str) -> None:
    entered = form()
    if (upload := entered.given.get(way)) and upload.names and upload != entered.upload:
        actions.button(label, partial(_give, way, upload), f"use-{way}", icon=":material/undo:", type="tertiary")
