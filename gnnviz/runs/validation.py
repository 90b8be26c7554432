"""Whether the arrays of a run from elsewhere fit its graph and each other. Each check raises ``ValueError``."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from gnnviz.files import Arrays, array_json
from gnnviz.graphs import Dataset, Part
from gnnviz.graphs.dataset import header_of
from gnnviz.recipes import Recipe
from gnnviz.recipes.tasks.ranking import RankingTask
from gnnviz.runs.snapshot import Snapshot

Shape = tuple[int | str, ...]  # a word stands for a size that has to be the same wherever it appears

_OF_EDGES: dict[str, Shape] = {"edge_output": ("records", "outputs"), "edge_cutoff": (1,)}
_READINGS: dict[str, Shape] = {
    "embedding": ("held", "channels"),
    "fixed_edges": (2, "edges"),
    "attention": ("edges", "heads"),
    "scores": ("edges", "heads"),
    "kernels": ("edges", "heads"),
    "reported": ("edges", "heads"),
    "blend": ("hops",),
    "source_terms": ("nodes", "heads"),
    "target_terms": ("nodes", "heads"),
    "fixed_coefficients": ("edges", 1),
    "fixed_coordinates": ("edges", 2),
    "warp": (3, 2),
    "gaussians": (2, "heads", 2),
    "fixed_folds": ("rows",),
    "fold_warp": ("folds", 3, 2),
    "fold_gaussians": ("folds", 2, "heads", 2),
    "fixed_operator_edges": (2, "entries"),
    "fixed_operator_coefficients": ("entries", 1),
    "fixed_eigenvalues": ("basis",),
    "gains": ("basis",),
    **_OF_EDGES,
}
_RESULTS: dict[str, Shape] = {
    "missing_pairs": (2, "missing"),
    "missing_scores": ("missing",),
    "test_pairs": (2, "tested"),
    "test_scores": ("tested",),
    "test_joined": ("tested",),
    "validation_pairs": (2, "validated"),
    "validation_scores": ("validated",),
    "validation_joined": ("validated",),
    "test_facts": (3, "tested"),
    "test_ranks": ("tested",),
    "validation_facts": (3, "validated"),
    "validation_ranks": ("validated",),
    "states": ("nodes", "channels"),
    "relation_vectors": ("relations", "channels"),
    **_OF_EDGES,
    "each": ("rows", "targets"),
    "probe": ("rows",),
    "probe_second": ("rows",),
    "probe_cutoff": (1,),
    "fold_accuracies": ("scored folds",),
    "fold_epochs": ("folds",),
    "fold_validations": ("folds",),
    "fold_parts": ("folds", "rows"),
}
_NEEDED_RESULTS = {"pair": {"missing_pairs", "missing_scores"}, "graph": {"fold_accuracies"}}
_NEEDED_RESULTS |= {"edge": {"edge_output"}, "query": {"states"}}


def require(holds: object, fault: str) -> None:
    """Raise ``ValueError`` with the fault, unless the condition holds."""
    if not holds:
        raise ValueError(fault)


def _check_indices(name: str, values: np.ndarray, count: int) -> None:
    require(values.dtype.kind in "iu" and ((values >= 0) & (values < count)).all(), f"'{name}' is out of range")


def _check_shapes(arrays: Arrays, shapes: dict[str, Shape], dataset: Dataset, **sizes: int) -> None:
    sizes |= {"nodes": dataset.graph.num_nodes, "rows": dataset.num_graphs if dataset.many else dataset.graph.num_nodes}
    for name in (name for name in shapes if name in arrays):
        found = arrays[name].shape
        wanted = [
            sizes.setdefault(size, length) if isinstance(size, str) else size
            for size, length in zip(shapes[name], found, strict=False)
        ]
        require(len(found) == len(shapes[name]) and list(found) == wanted, f"'{name}' doesn't fit the graph")
        if name.endswith(("_edges", "_pairs")):
            _check_indices(name, arrays[name], sizes["nodes"])


def check_graph(arrays: Arrays, path: Path) -> None:
    """Check the arrays of a stored dataset.

    Before a graph is built from them: SciPy takes a sparse matrix's indices on trust, and pages take names for text.
    """
    text, header = array_json(arrays["text"]), header_of(arrays, path)
    words = [header["name"], header["about"], header["origin"], *header["hashed_notes"], *text.get("kinds", ())]
    words += _target_words(header["graph_target"]) + _check_rows(text, arrays, len(text["ids"]), "splits")
    if table := {name.partition(".")[2]: array for name, array in arrays.items() if name.startswith("edge_table.")}:
        _check_indices("ends", table["ends"], len(text["ids"]))
        of_edges = array_json(table["text"])
        words += [*(of_edges["types"] or ()), *_check_rows(of_edges, table, table["ends"].shape[-1], "parts")]
    require(all(isinstance(word, str) for word in words), "a name in the graph is not text")


def _check_rows(text: dict[str, Any], arrays: Arrays, count: int, split: str) -> list[object]:
    """Check what the nodes or the edges carry, and return all that should be text."""
    if "feature_values" in arrays:
        stored = arrays["feature_values"], arrays["feature_columns"], arrays["feature_rows"]
        sp.csr_array(stored, shape=(count, len(text["feature_names"]))).check_format(full_check=True)
        require((np.diff(arrays["feature_rows"]) >= 0).all(), "the rows of the features are out of order")
    if split in arrays:
        _check_indices(split, arrays[split], len(Part))
    return [*text["feature_names"], *(name for name, _ in text["columns"]), *_target_words(text["target"])]


def _target_words(stored: list[Any] | None) -> list[object]:
    name, classes, *groups = stored or ("", None)
    return [name, *(classes or ()), *(word for group, names, _ in groups for word in (group, *names))]


def check_parts(arrays: Arrays, dataset: Dataset) -> None:
    _check_shapes(arrays, {"parts": ("rows",)}, dataset)
    _check_indices("parts", arrays["parts"], len(Part))


def _edge_sizes(dataset: Dataset, recipe: Recipe) -> dict[str, int]:
    target = recipe.task.target_of(dataset)
    return {"records": dataset.graph.num_records, "outputs": target.width if target else -1}


def check_result(arrays: Arrays, dataset: Dataset, recipe: Recipe) -> None:
    group = dataset.target and dataset.target.group
    relations = recipe.task.relations(dataset.graph) if isinstance(recipe.task, RankingTask) else -1
    sizes = _edge_sizes(dataset, recipe) | {"targets": len(group.names) if group else -1, "relations": relations}
    _check_shapes(arrays, _RESULTS, dataset, **sizes)
    for name in (name for name in ("validation", "test") if f"{name}_ranks" in arrays):
        require(f"{name}_facts" in arrays and (arrays[f"{name}_ranks"] >= 1).all(), "the ranks are incomplete")
        _check_indices("facts", arrays[f"{name}_facts"][::2], dataset.graph.num_nodes)
        _check_indices("facts", arrays[f"{name}_facts"][1], relations)
    require(recipe.own or _NEEDED_RESULTS.get(recipe.task.level, set()) <= set(arrays), "the results are incomplete")
    if "probe" in arrays and dataset.target is not None and dataset.target.classes:
        _check_indices("probe", arrays["probe"], len(dataset.target.classes))


def check_snapshot(snapshot: Snapshot, dataset: Dataset, recipe: Recipe) -> None:
    require(len(snapshot.layers) == recipe.model.depth, "a snapshot doesn't have the recipe's layers")
    require(snapshot.num_nodes == dataset.graph.num_nodes, "'embedding' doesn't fit the graph")
    if snapshot.rows is not None:
        _check_indices("rows", snapshot.rows, snapshot.num_nodes)
        require(snapshot.rows.ndim == 1 and (snapshot.rows[1:] > snapshot.rows[:-1]).all(), "'rows' is out of order")
    for index, readings in enumerate(snapshot.layers):
        rows, states = snapshot.held(index)
        require(states.size, "an embedding is empty")
        _check_shapes(readings, _READINGS, dataset, held=len(rows), **_edge_sizes(dataset, recipe))
        if weights := snapshot.edge_weights(index):
            require((np.diff(weights[1][1]) >= 0).all(), "a layer's edges are out of order")
    target = dataset.target
    predicts = recipe.task.supervised
    require((snapshot.output is not None) == predicts, "the predictions don't fit the task")
    require(target is not None or not predicts, "the graph lacks its labels")
    found = {name: values for name in ("output", "pooled") if (values := getattr(snapshot, name)) is not None}
    _check_shapes(found, {"output": ("rows", target.width if target else 1), "pooled": ("rows", "channels")}, dataset)
    if snapshot.cutoff is not None:
        fits = snapshot.output is not None and snapshot.cutoff.shape in ((1,), snapshot.output.shape[:1])
        require(fits, "'cutoff' doesn't fit the predictions")


def check_weights(weights: Arrays, snapshot: Snapshot) -> None:
    """Check that the first fold's network has the parameters that the snapshots have."""
    prefix = "0.network."
    shapes = {name.removeprefix(prefix): values.shape for name, values in weights.items() if name.startswith(prefix)}
    same = shapes == {name: values.shape for name, values in snapshot.parameters.items()}
    require(same and "0.scaler.fill" in weights, "the weights don't fit the snapshots")
