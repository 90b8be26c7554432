"""Opening a run that was exported as a bundle, here or on another machine."""

from __future__ import annotations

from typing import IO

import streamlit as st

from gnnviz.exceptions import GnnvizError
from gnnviz.runs import bundle
from gnnviz.ui import access, forms, state, text


def opener() -> None:
    """An uploader that imports a bundle and goes to its run."""
    about = f"A {bundle.SUFFIX} file, from Export on the Train page or from `gnnviz export RUN --as bundle`"
    dropped = forms.file_box("Open a bundle", "bundle-file", help=about)
    if dropped:
        open_bundle(dropped, dropped.name)


def open_bundle(file: IO[bytes], name: str) -> None:
    """Import a bundle and leave for the Train page, which also empties the uploader, or say why the file was refused."""
    try:
        with st.spinner("Opening the bundle"):
            state.open_run(bundle.read(file, name, maker=access.visitor()))
            state.go("train")
    except GnnvizError as error:
        text.error(error)
        return
    state.redraw()
