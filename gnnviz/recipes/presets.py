"""The recipe that a user gets without asking: from the graph, the model, the task and any published set-up."""

from __future__ import annotations

from typing import TypeVar

import numpy as np
import scipy.sparse as sp

from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset, Part, catalogue, molecules
from gnnviz.graphs.edge_inputs import edge_input_names
from gnnviz.graphs.relations import has_relations
from gnnviz.recipes import published, sizes, suitability
from gnnviz.recipes.compatibility import column_parts, split_columns, split_faults
from gnnviz.recipes.footprint import SAFE_SHARE, fits_gpu
from gnnviz.recipes.models import DEFAULT_MODEL, MODELS, MOLECULE_MODEL, RECOMMENDER, RELATION_MODEL, ModelSettings
from gnnviz.recipes.models.network import PARTS
from gnnviz.recipes.recipe import Inputs, Recipe, Split, Training
from gnnviz.recipes.tasks import TASKS, TaskSettings, default_task
from gnnviz.recipes.tasks.ranking import RecommendTask
from gnnviz.settings import Settings, Values

S = TypeVar("S", bound=Settings)

# Ids take a row of weights for each node, so a graph with more gets structural features.
_MOST_IDS = 100_000

# For a large graph, where an epoch is a hundred steps or more, and few are needed.
_MINI_BATCHES: Values = {"samples": (10, 5), "epochs": 10, "patience": 3}
# A batch is about this share of the nodes, or of the edges, so that its neighbourhoods overlap as much at any size.
_BATCH_SHARE = 1 / 200
# A filter reads the whole graph at each step, so an epoch is one step.
_FILTERS: Values = {"epochs": 100, "patience": 10}
_SHAPE = ("width", "activation")
_WHOLE: Values = {"samples": (0,), "batch_size": 0}


def _groups(model: str, task: str) -> dict[str, type[Settings]]:
    for what, name, known in (("model", model, MODELS), ("task", task, TASKS)):
        if name not in known:
            raise RecipeError(f"There is no {what} called '{name}'. Choose one of: {', '.join(known)}.")
    return {"model": MODELS[model], "task": TASKS[task], "split": Split, "inputs": Inputs, "training": Training}


def setting_names(model: str, task: str) -> list[str]:
    """Every setting that a recipe of this model and task has."""
    return [name for group in _groups(model, task).values() for name in group.settings()]


def default_model(dataset: Dataset, task: str | None = None, chosen: Values | None = None) -> str:
    """The model that suits a task on this dataset, by default the task that the dataset asks for."""
    kind, graph = TASKS.get(task or default_task(dataset, chosen)), dataset.graph
    if kind is RecommendTask:
        return RECOMMENDER
    if kind is None or dataset.many:
        return MOLECULE_MODEL if molecules.from_smiles(dataset) else DEFAULT_MODEL
    signed = (
        graph.weights is not None and graph.weights.min() < 0 and (chosen or {}).get("edge_weights", "use") == "use"
    )
    related = kind.level in ("edge", "query") or (kind.target is not None and has_relations(graph))
    return RELATION_MODEL if related or (signed and kind.level == "pair") else DEFAULT_MODEL


def make_recipe(
    dataset: Dataset, model: str | None = None, task: str | None = None, *, device: str = "cpu", **settings: object
) -> Recipe:
    """The default recipe for this dataset, model and task, with ``settings`` in place of the defaults.

    A large graph trains in mini-batches, unless it fits whole on a GPU that ``device`` would use.
    """
    task = task or default_task(dataset, settings)
    model = model or default_model(dataset, task, settings)
    names = setting_names(model, task)
    if unknown := sorted(set(settings) - set(names)):
        raise RecipeError(
            f"'{unknown[0]}' is not a setting of the model {model} or the task {task}. "
            f"The settings are: {', '.join(names)}."
        )
    task_settings = _group(TASKS[task], settings)
    if sizes.is_large(dataset.graph) and not settings.get("batch_size"):
        whole = _recipe(model, task, _defaults(dataset, model, task_settings, settings, whole=True) | settings)
        if fits_gpu(dataset, whole, device, SAFE_SHARE):
            return whole
    return _recipe(model, task, _defaults(dataset, model, task_settings, settings, whole=False) | settings)


def _group(group: type[S], values: Values) -> S:
    return group.checked({name: values[name] for name in group.settings() if name in values})


def _recipe(model: str, task: str, values: Values) -> Recipe:
    return Recipe.checked({key: _group(group, values) for key, group in _groups(model, task).items()})


def _defaults(dataset: Dataset, model: str, task: TaskSettings, chosen: Values, *, whole: bool) -> Values:
    """Each source overrides the one before: the graph, the model, its published set-up, the task, the network, the size."""
    graph, settings = dataset.graph, MODELS[model]
    values = (
        _split(dataset, chosen) if task.level == "node" else _edge_split(dataset, task, chosen) if task.on_edges else {}
    )
    large = sizes.is_large(graph) and not dataset.many
    unseen_nodes = dataset.many or chosen.get("split") == "inductive"
    if graph.features is None:
        values["features"] = "structure" if unseen_nodes or large or graph.num_nodes > _MOST_IDS else "one-hot"
    # Most graphs have more labels and fewer features than the papers', and so need more room and less dropout.
    given = chosen.get("features", values.get("features", "given")) == "given"
    values |= {"width": 32, "input_dropout": given and sp.issparse(graph.features) and graph.num_features >= 100}
    values |= settings.defaults(dataset) | published.for_model(dataset.origin, model)
    values |= task.defaults() | task.dataset_defaults(dataset) | settings.task_defaults(task)
    values |= published.for_task(dataset.origin, task.variant, model)
    if dataset.many:
        values |= _of_a_set(dataset, values | chosen, chosen)
    values |= _network(dataset, settings, task, values, chosen)
    if not dataset.origin:  # named graphs keep the scaling of their published results
        values["scaling"] = "auto"
    if _starved_by_direction(dataset):
        values["direction"] = "ignore"
    if large and whole:
        values |= _WHOLE
    elif large and settings.reach == "graph":
        values |= _FILTERS
    elif large:
        batch = int(np.clip(float(f"{_BATCH_SHARE * task.examples(graph):.1g}"), 500, 50_000))
        values |= _MINI_BATCHES | task.mini_batch_defaults() | {"batch_size": batch}
    return values


def _of_a_set(dataset: Dataset, values: Values, chosen: Values) -> Values:
    """A set's split, and whether its edges' features are read. The catalogue's sets keep their published inputs."""
    own = not dataset.origin or molecules.from_smiles(dataset)
    found: Values = {"edge_features": "use"} if own and edge_input_names(dataset.graph) else {}
    if not chosen.keys() & {"split", "folds", "train_share", "validation_share"} and split_columns(dataset.graph):
        found["split"] = "column"
    if chosen.get("split_column") or (found | chosen).get("split") == "column":
        found |= {"split": "column", "split_column": next(iter(split_columns(dataset.graph)), "")}
    if (found | chosen).get("split", "random") != "random" and "folds" not in chosen:
        found["folds"] = 1
    if (values | found).get("folds") == 1:
        found["train_share"] = round(max(0.9 - float(values.get("validation_share", 0.2)), 0.01), 6)
    return found


def _traits(dataset: Dataset, task: TaskSettings, values: Values) -> suitability.Traits | None:
    """What the default network follows from. Built-in graphs and published set-ups keep the textbook's, and have none."""
    origin, graph, split = dataset.origin, dataset.graph, _group(Split, values)
    if origin and (origin not in catalogue.ENTRIES or published.has_set_up(origin)):
        return None
    if not task.predicts_nodes or dataset.many or graph.target is None or graph.target.kind != task.target:
        return None
    if not graph.target.known.any() or next(split_faults(dataset, split, task), None):
        return None
    seed = split.split_seed if split.split_seed >= 0 else _group(Training, values).seed
    return suitability.traits(dataset, split, seed, _group(Inputs, values).features)


def _network(
    dataset: Dataset, model: type[ModelSettings], task: TaskSettings, values: Values, chosen: Values
) -> Values:
    """The network that was asked for, or any of whose parts was, or else the one that suits."""
    found = _traits(dataset, task, values | chosen)
    molecular = molecules.from_smiles(dataset)
    own = task.modern_defaults()
    suited = (
        "textbook" if not model.wrapped else "modern" if molecular or own else found.choice[0] if found else "textbook"
    )
    if chosen.get("network", "modern" if chosen.keys() & set(PARTS) else suited) != "modern":
        plain = found.textbook() if found else {}
        return {name: value for name, value in plain.items() if name not in model.defaults(dataset)}
    if own:
        return own | model.modern_defaults()
    if molecular:
        return suitability.for_molecules(dataset, model)
    features = (values | chosen).get("features", "given")
    strong = suitability.modern(dataset, model, features, found.labels if found else None)
    # A task without labels on nodes knows best how long it trains, and how it is regularised.
    return strong | ({} if task.predicts_nodes else {k: v for k, v in task.defaults().items() if k not in _SHAPE})


def network_reason(dataset: Dataset, recipe: Recipe) -> str:
    """A line on why the recipe's network is the default here. Empty if it isn't, or if the graph had no say."""
    found = None if recipe.own or not recipe.model.wrapped else _traits(dataset, recipe.task, recipe.flat())
    if found is None or found.choice[0] != recipe.model.network:
        return ""
    return "The {} network is the default here, as {}.".format(*found.choice)


def _starved_by_direction(dataset: Dataset) -> bool:
    """Whether direction is only a guess from names such as payer and payee, or leaves a kind of node without messages."""
    graph = dataset.graph
    unreached = graph.kinds is not None and 0 in graph.kinds.take(graph.edges[1]).counts().values()
    return graph.directed and (unreached or any(note.code == "implied_direction" for note in dataset.notes))


def _edge_split(dataset: Dataset, task: TaskSettings, chosen: Values) -> Values:
    """The edges' own split, unless shares are chosen; or else by time, where there are times enough."""
    ways = ("time",) if chosen.keys() & {"train_share", "validation_share"} else ("public", "time")
    usable = (
        way
        for way in ways
        if dataset.graph.edge_table and not any(split_faults(dataset, Split.checked({"split": way}), task))
    )
    return {"split": next(usable, "random")}


def _split(dataset: Dataset, chosen: Values) -> Values:
    graph, columns = dataset.graph, split_columns(dataset.graph)
    if target := graph.target:  # each kind of node may have a split of its own
        columns.sort(key=lambda name: Part.TRAIN not in column_parts(graph.columns[name][target.known]))
    values: Values = {"split_column": columns[0]} if columns else {}
    if chosen.get("split_column"):
        return {"split": "column"}
    if "train_share" in chosen or "validation_share" in chosen:
        return values
    if graph.splits is not None:
        return values | {"split": "public"}
    return values | {"split": "column"} if columns else values
