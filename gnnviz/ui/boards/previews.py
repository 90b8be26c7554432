"""Offers a board's ``Previews`` to the browser. ``assets/canvas/previews/`` is the other half."""

from __future__ import annotations

import secrets

import streamlit as st

from gnnviz.ui import canvas, pacing, server, state
from gnnviz.views.previews import Previews
from gnnviz.views.view import Context, O, View

_OTHER_PROJECTIONS = 4  # kept of runs that aren't on screen, for a visitor who goes back to one
_LOADER = """
export default function ({ data, parentElement }) {
  const loading = load("previews/page.js");
  loading.then((module) => module.offer(parentElement, data));
  return () => loading.then((module) => module.withdraw(parentElement));
}
"""


def _kept() -> dict[str, tuple[str, Previews]]:
    """By view, those of this page, each after what its subject was then. Another page's would keep its graph in memory."""
    visit, kept = state.remembered("previews", (0, dict[str, tuple[str, Previews]]()))
    if visit != state.session().visit or not kept:
        state.remember("previews", (state.session().visit, kept := {}))
    return kept


def built(view: View[O], context: Context, options: O) -> Previews[O]:
    """The view's board. If the browser has previewed it, its embeddings lie as they did there."""
    kept, runs = _kept(), {run.id for run in (context.run, *context.compared) if run}
    for slot in [slot for slot in context.memory.projections if slot[0] not in runs][:-_OTHER_PROJECTIONS]:
        del context.memory.projections[slot]
    subject, last = kept.get(view.name, ("", None))
    if last:
        context.memory.projections |= last.laid.get(options, {})
    made = Previews(view, context, options, view.board(context, options))
    if last and subject == made.subject:
        made.laid.update(last.laid)
    made.laid[options] = dict(context.memory.projections)
    kept[view.name] = made.subject, made
    return made


def stamp(previews: Previews[O]) -> canvas.Stamp | None:
    """What tells the browser which state a scene is of."""
    if not previews.possible:
        return None
    return {"view": previews.view.name, "subject": previews.subject, "state": previews.state}


def offer(previews: Previews[O]) -> None:
    if (found := stamp(previews)) is None:
        return
    name, current = previews.view.name, state.session()
    token = current.remembered.setdefault(f"previews-token-{name}", secrets.token_hex(16))
    data = {**found, "url": server.preview(token, previews), "axes": previews.axes, "eager": pacing.quiet(id(current))}
    with st.container(key=f"unseen-previews-{name}"):
        canvas.component("previews", _LOADER)(data=data, key=f"previews-{name}")
