"""Opening a run that was exported as a bundle, here or on another machine."""

from __future__ import annotations

from typing import IO

import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.graphs.readers.limits import LIMITS
from gnnviz.runs import bundle
from gnnviz.ui import access, navigation, state, text


def opener() -> None:
    """An uploader that imports a bundle and goes to its run."""
    dropped = st.file_uploader(
        "Open a bundle",
        key="bundle-file",
        help=f"A {bundle.SUFFIX} file, from Export on the Train page or from `gnnviz export RUN --as bundle`",
        max_upload_size=LIMITS["bytes"] // 2**20,
    )
    if dropped:
        open_bundle(dropped, dropped.name)


def open_bundle(file: IO[bytes], name: str) -> None:
    """Leaves for the Train page, which also empties the uploader, or says why the file was refused."""
    try:
        with st.spinner("Opening the bundle"):
            state.open_run(bundle.read(file, name, maker=access.visitor()))
    except GnnvizError as error:
        text.error(error)
        return
    st.switch_page(navigation.page("train"))
