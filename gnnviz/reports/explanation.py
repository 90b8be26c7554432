"""Why a run predicts what it does at one node."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz import api, notebook
from gnnviz.analysis.predictions import end_columns, id_columns, row_named
from gnnviz.exceptions import GnnvizError
from gnnviz.figures import inspection as figures
from gnnviz.graphs import molecules
from gnnviz.jobs.work import inspection
from gnnviz.runs import Run

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Explanation:
    """GNNExplainer's masks, the largest first. One of 1 is needed in full, and one of 0 can go."""

    run: Run
    node: str
    epoch: int | None
    summary: str  # what was found, and why it shouldn't be read as the cause if it shouldn't
    edges: pd.DataFrame
    features: pd.DataFrame
    outcomes: pd.DataFrame  # with everything, with the explanation alone, and without it
    atoms: pd.DataFrame | None  # of a molecule: what each adds, by integrated gradients

    def __repr__(self) -> str:
        return f"Explanation({self.node!r}: {self.summary})"

    def _repr_mimebundle_(self, **_: object) -> Any:
        return notebook.bundle_of(
            self.run, repr(self), "inspection", question="why", selection=self.node, epoch=self.epoch
        )


def explain(run: Run | str, node: str | int, *, epoch: int | None = None) -> Explanation:
    """Explain the prediction for a node, by its id or name; or for a graph of a set, by its name or number."""
    import pandas as pd

    run = api.open_run(run) if isinstance(run, str) else run
    if run.recipe.own or (snapshot := run.snapshot(epoch)) is None:
        raise GnnvizError(
            "Explaining runs the model again, so it needs a run of one of gnnviz's models that has begun."
        )
    dataset, graph, classes = run.dataset, run.dataset.graph, figures.classes_of(run)
    named = row_named(dataset, str(node))
    row = int(molecules.first_nodes(dataset)[named]) if dataset.many else named
    found = inspection.explain(run.id, inspection.epoch_key(run, snapshot.epoch), row).compute()
    names = [figures.feature_name(run, column) for column in np.flatnonzero(found["feature_mask"]).tolist()]
    edges, features = (
        pd.DataFrame(table).sort_values("mask", ascending=False, kind="stable", ignore_index=True)
        for table in (
            end_columns(graph, found["edges"]) | {"mask": found["edge_mask"]},
            {"feature": names, "mask": found["feature_mask"][found["feature_mask"] != 0]},
        )
    )
    outcomes = pd.DataFrame(found["outcomes"], ["everything", "explanation alone", "without it"], classes)
    atoms = None
    if "atoms" in found:
        elements = {"element": graph.columns[molecules.ELEMENT][found["atoms"]], "share": found["atom_shares"]}
        atoms = pd.DataFrame(id_columns(graph, found["atoms"]) | elements)
    summary = ". ".join(filter(None, figures.verdict(found, classes is not None, snapshot.cutoff_at(named))))
    return Explanation(run, graph.ids[row], epoch, summary, edges, features, outcomes, atoms)
