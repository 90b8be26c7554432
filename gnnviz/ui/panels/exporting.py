"""The downloads that match ``gnnviz export``."""

from __future__ import annotations

import io
import re
import time
from functools import partial

import streamlit as st

from gnnviz.analysis import exports
from gnnviz.errors import GnnvizError
from gnnviz.files import Arrays
from gnnviz.jobs.work import training as training_jobs
from gnnviz.runs import Run
from gnnviz.ui import actions, downloads, state, text, work
from gnnviz.ui.panels import replaying
from gnnviz.ui.server import pool
from gnnviz.views import links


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
        replaying.button(run, f"{stem}.html")
        st.caption("One page that plays the run in any browser.")


def _script(run: Run, file: str) -> None:
    """Its data comes first, from a worker, and only once it is asked for."""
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


def download(run: Run, kind: str, layer: int | None = None) -> None:
    """The file is made on the click, for the epoch that the slider is at by then."""
    current = state.session()
    about, first = f"Download the {kind} of this epoch", run.snapshot(0)
    if first and first.trimmed:
        about += ", as far as this run keeps them."
        about += "" if run.recipe.own else f" `gnnviz export {run.id} --as {kind}` works them out in full."

    def content() -> bytes:
        epoch = current.epoch
        missing = _missing_links(run, epoch) if kind == "predictions" else None
        return exports.export(run, kind, epoch, layer, links=missing)

    downloads.button("CSV", content, f"{kind}.csv", f"download-{kind}", help=about)


def _missing_links(run: Run, epoch: int | None) -> Arrays | None:
    """Waits for them, as a download may. ``None`` where the run's own result is the answer."""
    if (snapshot := run.snapshot(epoch)) is None or (request := links.request(run, snapshot)) is None:
        return None
    while (job := pool().compute(request)).active:
        time.sleep(0.1)
    if (found := request.result()) is None:
        raise GnnvizError(job.message or f"The search for epoch {snapshot.epoch}'s links was stopped.")
    return found
