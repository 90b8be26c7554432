"""The Export menu, whose downloads match ``gnnviz export``."""

from __future__ import annotations

import io
import re
from functools import partial
from typing import Any

import streamlit as st

from gnnviz.jobs.work import training as training_jobs
from gnnviz.runs import Run
from gnnviz.ui import actions, downloads, state, text, work

_REPLAY = "One page that plays this run in any browser, with no Python and no network"


def menu(run: Run | None) -> None:
    """The whole run, as a script, a bundle or a replay."""
    began = run is not None and bool(run.snapshot_epochs)
    popover = st.popover("Export", icon=":material/download:", key="export", on_change="rerun", disabled=not began)
    if not (run and began and popover.open):
        return
    stem = "-".join(re.findall(r"\w+", run.name or f"{run.recipe.model.name} {run.dataset.name}"))[:60] or run.id
    with popover, st.container(width=340, gap="xsmall"):
        _script(run, f"{stem}.zip")
        _bundle(run, stem)
        st.caption("The whole run in one file. Drop it on the Upload page of any gnnviz.")
        _replay(run, f"{stem}.html")
        st.caption("One page that plays the run in any browser.")


def _script(run: Run, file: str) -> None:
    """The script's button. Its data comes first, from a worker, and only once it is asked for."""
    from gnnviz.exports import script

    label, icon, reason = "Make a script", ":material/code:", script.obstacle(run)
    if reason or state.remembered("script-of", None) != run:
        ask = partial(state.remember, "script-of", run)
        actions.button(label, ask, "make-script", icon=icon, disabled=bool(reason), width="stretch")
    elif (data := work.result(training_jobs.script_data(run.id), "Make the script")) is not None:
        downloads.button(
            "Download the script",
            lambda: script.zipped(script.script_files(run, data)),
            file,
            "script",
            width="stretch",
        )
    text.caption(reason or "Plain PyTorch Geometric that retrains this recipe, with its data.")


def _bundle(run: Run, stem: str) -> None:
    from gnnviz.runs import bundle

    def content() -> bytes:
        bundle.write(run, packed := io.BytesIO())
        return packed.getvalue()

    downloads.button("Download the bundle", content, stem + bundle.SUFFIX, "bundle", width="stretch")


def _replay(run: Run, file: str) -> None:
    """The replay's button. The layout and the t-SNE come first, from a worker, once they are asked for."""
    from gnnviz.exports import replay

    request = replay.slow_part(run)
    look: dict[str, Any] = {"help": _REPLAY, "width": "stretch"}
    if state.remembered("replay-of", None) != run and not request.done:
        actions.button(
            "Make a replay", lambda: state.remember("replay-of", run), "make-replay", icon=":material/movie:", **look
        )
    elif work.result(request, "Make the replay") is not None:
        downloads.button("Download the replay", lambda: replay.page(run), file, "replay", **look)
