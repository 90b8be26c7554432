"""The public functions. Only training and predicting import torch."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from gnnviz import spectral
from gnnviz.errors import Caution, GraphError, StoreError
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.loading import load_any, roles_of, without_columns
from gnnviz.graphs.molecules import from_smiles
from gnnviz.recipes import check_compatibility, make_recipe
from gnnviz.recipes.layer_files import describe, offer
from gnnviz.runs import Run, Store
from gnnviz.settings import SettingValue

if TYPE_CHECKING:
    import networkx as nx
    import numpy as np
    import pandas as pd
    import scipy.sparse as sp
    from torch_geometric.data import Data
    from torch_geometric.data import Dataset as PygDataset

    from gnnviz.analysis.assessment import Assessment

    # A name or a path, one of gnnviz's own types, or another library's.
    GraphLike: TypeAlias = (
        str
        | Path
        | Dataset
        | Graph
        | nx.Graph
        | Data
        | Sequence[Data]
        | Sequence[str]
        | PygDataset
        | pd.DataFrame
        | sp.sparray
        | sp.spmatrix
        | np.ndarray
    )


def load(
    source: GraphLike,
    *,
    nodes: str | Path | pd.DataFrame | Sequence[str | Path | pd.DataFrame] | None = None,
    target: str | Sequence[str] | None = None,
    directed: bool | None = None,
    drop: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    **roles: str | bool | None,
) -> Dataset:
    """A dataset from a name, a path, a networkx graph, PyG ``Data``, a pandas table of edges or a SciPy matrix.

    ``nodes`` is one or more tables of node data to go with a file or table of edges, ``target`` names the columns to
    predict, ``directed`` overrides what the source says, and ``drop`` names columns to leave out of the features.
    A feature that gives the target away is left out, unless ``keep`` names it.

    The other keywords are the command's flags. ``from_``, ``to``, ``weight``, ``edge_type``, ``time`` and ``id`` name a
    column, or with ``""`` none. ``repeats`` is sum, count, mean, max or first. ``join_on`` is id or label.
    ``encoding`` is a codec's name, and ``two_kinds`` and ``day_first`` are true or false. Where a table could be read
    in two ways, the error names the one to give. What was merged, dropped or guessed is in the dataset's ``notes``.
    """
    return without_columns(
        load_any(source, nodes=nodes, roles=roles_of(target, directed=directed, keep=keep, **roles)), drop
    )


def train(
    graph: GraphLike,
    model: str | type | None = None,
    *,
    task: str | None = None,
    device: str = "auto",
    baselines: bool = True,
    **settings: SettingValue,
) -> Run:
    """Train on anything that ``load`` takes, and return the stored run, which the app can open too.

    ``model`` is a name, or a class that is built as ``Layer(in_channels, out_channels)`` and called with ``(x, edge_index)``.
    ``settings`` are the flags of ``gnnviz train``, with underscores: ``seed=1, epochs=50, learning_rate=0.005``.
    Each of the run's cautions is a ``Caution`` warning. ``baselines=False`` saves the time that the baselines take.
    """
    from gnnviz.training import device as devices
    from gnnviz.training import loop

    devices.choose_device(device)
    dataset = load(graph)
    recipe = make_recipe(
        dataset,
        model if isinstance(model, str | None) else offer(describe(model), model),
        task,
        device=device,
        **settings,
    )
    check_compatibility(dataset, recipe, device=device)
    run = Store().create(dataset, recipe)
    loop.train(run, device)
    for caution in assess(run, baselines=baselines).cautions:
        warnings.warn(caution, Caution, stacklevel=2)
    return run


def assess(run: Run | str, *, baselines: bool = True) -> Assessment:
    """A finished run's test ``scores`` and their ``intervals``, the ``baselines`` on its split, and its ``cautions``."""
    from gnnviz.analysis import assessment
    from gnnviz.jobs.work.baselines import of_run

    run = open_run(run) if isinstance(run, str) else run
    if run.status.best_epoch is None:
        raise StoreError(f"The run {run.id} has no scores yet. Let it finish, or train it again.")
    return assessment.assess([run], [of_run(run).compute()] if baselines else [])


def open_run(run_id: str) -> Run:
    """A run made earlier, by the app, the command line or ``train``."""
    return Store().open(run_id)


def load_for(run: Run, graph: GraphLike, nodes: Sequence[Path] = ()) -> Dataset:
    """A graph for a run to predict on. Of a table of molecules, only the molecules are read.

    A file of edges is read with the direction and the edges' target that the run's own had.
    """
    if run.recipe.task.level in ("edge", "query") and isinstance(graph, str | Path) and Path(graph).exists():
        own = run.dataset.graph
        with suppress(GraphError):  # it may have no labels at all
            if target := own.records.target:
                return load(graph, nodes=nodes or None, directed=own.directed, target=target.name)
        return load(graph, nodes=nodes or None, directed=own.directed)
    return load(graph, nodes=nodes or None, target="" if from_smiles(run.dataset) else None)


def predict(
    run: Run | str,
    graph: GraphLike | None = None,
    *,
    for_: str | int | None = None,
    top: int | None = None,
    relation: str | None = None,
) -> pd.DataFrame:
    """What a trained run predicts on another graph with the same features, or by default on its own.

    There is a row for each node, graph or edge; or for each of the likeliest missing links, recommendations or triples.
    ``for_`` keeps what is about one node, graph or molecule, and ``relation`` the triples of one relation. ``top`` keeps
    the likeliest, surest or highest, and of recommendations so many for each user.
    """
    from gnnviz.predicting import predicted

    run = open_run(run) if isinstance(run, str) else run
    other = None if graph is None else load_for(run, graph)
    return predicted(run, other, None if for_ is None else str(for_), top, relation)


def spectrum(
    graph: GraphLike, laplacian: spectral.LaplacianKind = "normalized", *, lowest: int | None = None
) -> spectral.Spectrum:
    """The Laplacian's ``eigenvalues``, ascending, and ``eigenvectors``: all of them, or the ``lowest`` few."""
    return spectral.spectrum(load(graph).graph, laplacian, lowest=lowest)
