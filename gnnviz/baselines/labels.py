"""Baselines for a target on nodes or graphs: a constant, label propagation, and gradient-boosted trees."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import scipy.sparse as sp
from threadpoolctl import ThreadpoolController

from gnnviz.baselines import tables
from gnnviz.graphs import Dataset, Part, Target
from gnnviz.heartbeat import heartbeat
from gnnviz.recipes import Recipe, sizes
from gnnviz.scoring.decisions import output_of
from gnnviz.scoring.estimates import Predictions
from gnnviz.scoring.metrics import rare_class

# Trees are fitted on at most so many rows, and stopped early on as many.
FITTED_ROWS = 20_000
_SPREAD, _STEPS = 0.9, 20
# How many trees a model may have in all. It takes one for each class in a round.
_TREES = 600
_AT_ONCE = 100_000
_MOST_TARGETS = 30  # for each of which trees are grown

Rows = Callable[[np.ndarray], np.ndarray]  # from rows to their features, or to their predictions


def by_target(dataset: Dataset, recipe: Recipe, parts: np.ndarray) -> Iterator[dict[str, list[Predictions]]]:
    """For each target that is learned, and by name, each baseline's predictions for the validation and the test rows."""
    target = dataset.target
    assert target is not None
    several = target.group if recipe.task.learns_group(dataset) else None
    structural = recipe.inputs.features != "given" and (dataset.many or recipe.inputs.features == "structure")
    open_nodes = np.flatnonzero((parts if dataset.membership is None else parts[dataset.membership]) <= Part.TRAIN)
    too_many = several is not None and len(several.names) > _MOST_TARGETS
    x = None if too_many else tables.own_features(dataset.graph, open_nodes, structural=structural)
    joined, pooled = tables.neighbours(dataset.graph), {}
    if dataset.many and x is not None:
        both = np.c_[x, tables.neighbour_means(tables.averaging(joined), x)]
        pooled = {"trees": tables.pooled(dataset, x), "trees_with_neighbours": tables.pooled(dataset, both)}
    for each in map(several.target, several.names) if several else [target]:
        if (each.known & (parts == Part.TRAIN)).any():
            models, held_out = _models(dataset, recipe, parts, each, joined, x, pooled)
            judged = partial(Predictions, rare=1 if several else rare_class(each))
            yield {
                name: [judged(each.values[rows], model(rows)) for rows in held_out] for name, model in models.items()
            }


def _models(
    dataset: Dataset,
    recipe: Recipe,
    parts: np.ndarray,
    target: Target,
    joined: sp.csr_array,
    x: np.ndarray | None,
    pooled: dict[str, np.ndarray],
) -> tuple[dict[str, Rows], list[np.ndarray]]:
    """Each baseline, fitted, and the validation rows and the test rows. ``pooled`` has the trees' tables for a set."""
    train, *held_out = (np.flatnonzero((parts == part) & target.known) for part in tuple(Part)[1:])
    balanced = recipe.task.scored_by(dataset) in ("balanced_accuracy", "f1")
    known = _encoded(target, train, balanced)
    prior = known[:, :-1].sum(axis=0) / known[:, -1].sum()
    constant = _encoded(target, train, False)[:, :-1].mean(axis=0)
    models: dict[str, Rows] = {
        "commonest_class" if target.classes else "mean": lambda rows: np.tile(constant, (len(rows), 1))
    }
    # In an inductive split, a phase's graph lacks the nodes of later ones.
    last = Part.TEST if recipe.split.split != "inductive" else Part.TRAIN

    @cache
    def seen_by(part: Part) -> sp.csr_array:
        present = sp.diags_array((parts <= part).astype(np.float32))
        return joined if part == Part.TEST else sp.csr_array(present @ joined @ present)

    def graph_of(rows: np.ndarray) -> sp.csr_array:
        return seen_by(Part(max(parts[rows].max(initial=0), last)))

    if not dataset.many and joined.nnz:
        steps = _STEPS // (2 if sizes.is_large(dataset.graph) else 1)
        spread = cache(lambda part: propagated(seen_by(part), train, known, prior, steps))
        models["label_propagation"] = lambda rows: spread(Part(max(parts[rows].max(initial=0), last)))[rows]
    if x is not None and np.ptp(target.values[train]) > 0:
        features: dict[str, Rows] = {name: table.__getitem__ for name, table in pooled.items()}
        if not dataset.many:
            features = {"trees": x.__getitem__}
            features["trees_with_neighbours"] = lambda rows: _with_neighbours(x, graph_of(rows)[rows], rows)
        for done, (name, table) in enumerate(features.items()):
            heartbeat(done / len(features), "Growing trees")
            models[name] = trees(table, target, train, held_out[0], balanced=balanced)
    return models, held_out


def _with_neighbours(x: np.ndarray, joined: sp.csr_array, rows: np.ndarray) -> np.ndarray:
    return np.c_[x[rows], tables.neighbour_means(tables.averaging(joined), x), joined.sum(axis=1)]


def _encoded(target: Target, rows: np.ndarray, balanced: bool) -> np.ndarray:
    """(rows, width + 1): each row's class one-hot, or its number, times its weight, and then that weight."""
    values = target.values[rows]
    if target.classes is None:
        return np.c_[values, np.ones(len(rows))]
    weights = 1 / np.bincount(values)[values] if balanced else np.ones(len(rows))
    known = np.zeros((len(rows), target.width + 1), dtype=np.float32)
    known[np.arange(len(rows)), values] = known[:, -1] = weights / weights.mean()
    return known


def propagated(joined: sp.csr_array, rows: np.ndarray, known: np.ndarray, prior: np.ndarray, steps: int) -> np.ndarray:
    """Label spreading (Zhou 2004) of what is ``known`` at some rows. A node that none reaches gets the ``prior``."""
    root = sp.diags_array(joined.sum(axis=1).clip(min=1) ** -0.5)
    operator, mass = _SPREAD * (root @ joined @ root), np.zeros((joined.shape[0], known.shape[1]), dtype=known.dtype)
    for _ in range(steps):
        heartbeat(None, "Propagating labels")
        mass[rows] += known
        mass = operator @ mass
    return (mass[:, :-1] + 1e-12 * prior) / (mass[:, -1:] + 1e-12)


@cache
def _thread_pools() -> ThreadpoolController:
    """Those of the loaded libraries, so ask only after importing scikit-learn. The search outlasts a small model's fit."""
    return ThreadpoolController()


def trees(table: Rows, target: Target, train: np.ndarray, validation: np.ndarray, *, balanced: bool = False) -> Rows:
    """scikit-learn's gradient-boosted trees, fitted on the training rows until the validation rows stop improving."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    firsts: np.ndarray | list[int] = np.unique(target.values[train], return_index=True)[1] if target.classes else []
    train = np.union1d(tables.spaced(train, FITTED_ROWS), train[firsts])
    x, y = table(train), target.values[train]
    validation = tables.spaced(validation, FITTED_ROWS)
    validation = validation[np.isin(target.values[validation], y)] if target.classes else validation
    used = ~np.isnan(x).all(axis=0)
    settings = {
        "max_iter": int(np.clip(_TREES // target.width, 10, 200)),
        "min_samples_leaf": int(np.clip(len(train) // 30, 2, 20)),
        "max_features": 0.5 if used.sum() > 20 else 1.0,
        "l2_regularization": 1.0,
        "max_bins": 63,
        "early_stopping": len(validation) >= 10,
        "random_state": 0,
    }
    if target.classes:
        model = HistGradientBoostingClassifier(**settings, class_weight="balanced" if balanced else None)
    else:
        model = HistGradientBoostingRegressor(**settings)

    def usable(x: np.ndarray) -> np.ndarray:
        return x[:, used] if used.any() else np.zeros((len(x), 1))

    stop = {"X_val": usable(table(validation)), "y_val": target.values[validation]} if model.early_stopping else {}
    with _thread_pools().limit(limits=1):  # more threads would fight those of a run that is training
        model.fit(usable(x), y, **stop)

    def predict(rows: np.ndarray) -> np.ndarray:
        with _thread_pools().limit(limits=1):
            pieces = np.array_split(rows, 1 + len(rows) // _AT_ONCE)
            return np.vstack([output_of(model, usable(table(piece)), target.width) for piece in pieces])

    return predict
