"""The public functions. Only training and predicting import torch."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gnnviz import notebook, spectral
from gnnviz.exceptions import Caution, GraphError, StoreError
from gnnviz.graphs import Dataset, Graph
from gnnviz.graphs.loading import load_any, roles_of, without_columns
from gnnviz.graphs.molecules import from_smiles
from gnnviz.recipes import check_compatibility, make_recipe
from gnnviz.recipes.layer_files import describe, offer
from gnnviz.runs import Run, Store
from gnnviz.settings import SettingValue

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    import scipy.sparse as sp
    from torch_geometric.data import Data
    from torch_geometric.data import Dataset as PygDataset

    from gnnviz.analysis.assessment import Assessment
    from gnnviz.notebook.widget import BoardWidget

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


def model_name(model: str | type) -> str:
    """The name under which a model, or a layer's class, is on offer."""
    return model if isinstance(model, str) else offer(describe(model), model)


def train(
    graph: GraphLike,
    model: str | type | None = None,
    *,
    task: str | None = None,
    device: str = "auto",
    baselines: bool = True,
    watch: bool = False,
    **settings: SettingValue,
) -> Run:
    """Train on anything that ``load`` takes, and return the stored run, which the app can open too.

    ``model`` is a name, or a class that is built as ``Layer(in_channels, out_channels)`` and called with ``(x, edge_index)``.
    ``settings`` are the flags of ``gnnviz train``, with underscores: ``seed=1, epochs=50, learning_rate=0.005``.
    Each of the run's cautions is a ``Caution`` warning. ``baselines=False`` saves the time that the baselines take.
    In a notebook it shows a bar, or with ``watch`` the live view.
    """
    from gnnviz.notebook.progress import following
    from gnnviz.training import device as devices
    from gnnviz.training import loop

    devices.choose_device(device)
    dataset = load(graph)
    recipe = make_recipe(
        dataset,
        None if model is None else model_name(model),
        task,
        device=device,
        **settings,
    )
    check_compatibility(dataset, recipe, device=device)
    run = Store().create(dataset, recipe)
    with following(run, watch=watch) as on_epoch:
        loop.train(run, device, live=watch, on_epoch=on_epoch)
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

    For a task on edges, a table is read as the run's own was, as far as it has the same columns.
    """
    for roles in (
        _roles_like(run.dataset) if run.recipe.task.on_edges and not isinstance(graph, Dataset | Graph) else ()
    ):
        with suppress(GraphError):
            return load(graph, nodes=nodes or None, **roles)
    return load(graph, nodes=nodes or None, target="" if from_smiles(run.dataset) else None)


def _roles_like(dataset: Dataset) -> list[dict[str, Any]]:
    """The keywords with which a table was read, and then ever fewer of them."""
    graph, taken = dataset.graph, next((note.arguments for note in dataset.notes if note.code == "roles"), None)
    direction: dict[str, Any] = {"directed": graph.directed}
    if not taken or not taken["ends"]:
        return [direction]
    ends = direction | dict(zip(("from_", "to"), taken["ends"], strict=True))
    kinds = (
        graph.kinds is not None
        and "kind" not in taken["columns"]
        and np.not_equal(*graph.kinds.codes[graph.edges]).all()
    )
    ends |= {"two_kinds": bool(kinds)} if kinds or graph.kinds is None else {}
    keywords = {"weight": "weight", "edge_type": "type", "time": "time"}
    columns = ends | {name: next(iter(taken["columns"].get(role, ())), "") for name, role in keywords.items()}
    labelled = [columns | {"target": names}] if (names := taken["columns"].get("edges' target")) else []
    return [*labelled, columns, ends, direction]


def show(subject: GraphLike | Run, view: str | None = None, **options: object) -> BoardWidget:
    """One of the app's views of a run or a graph, for a notebook's cell. It needs the extra ``gnnviz[notebook]``.

    ``options`` are the view's, such as ``epoch=20``, ``layer=0`` or ``selection=["7"]``.
    """
    return notebook.widget_of(subject if isinstance(subject, Run) else load(subject), view, **options)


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
