"""Whether a recipe suits a dataset, in sentences that the app, the command line and the API all show."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from gnnviz.errors import RecipeError
from gnnviz.graphs import Dataset, Graph, Part
from gnnviz.graphs.statistics import components
from gnnviz.recipes import sizes
from gnnviz.recipes.footprint import oversize
from gnnviz.recipes.models import Gcn, Mlp, Monet, Sage, Sampled, Spectral
from gnnviz.recipes.recipe import Recipe
from gnnviz.recipes.tasks import EmbedTask, GraphTask
from gnnviz.settings import choices

# The most neighbours that GraphSAGE's LSTM reads for one node, since it takes one step for each.
LSTM_NEIGHBOURS = 64
_FEWEST_LINKS = 6

_PART_WORDS = {
    **dict.fromkeys(("train", "training"), Part.TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "dev"), Part.VALIDATION),
    **dict.fromkeys(("test", "testing"), Part.TEST),
    **dict.fromkeys(("", "none", "unused"), Part.UNUSED),
}


def column_parts(values: np.ndarray) -> np.ndarray:
    """The part that each cell of a split column names, or −1 where it names none."""
    return np.array([_PART_WORDS.get(str(value).strip().lower(), -1) for value in values], dtype=np.int8)


def split_columns(graph: Graph) -> list[str]:
    """The node columns that hold nothing but the names of a split's parts."""
    return [
        name
        for name, values in graph.columns.items()
        if column_parts(values[:20]).min() >= 0 and (parts := column_parts(values)).min() >= 0 and Part.TRAIN in parts
    ]


def incompatibility(dataset: Dataset, recipe: Recipe, *, here: bool = True, device: str = "auto") -> str | None:
    """Why this recipe can't be trained on this dataset, on the ``device`` ``here`` or else anywhere. ``None`` if it can."""
    if recipe.own:
        return "This run was recorded from a model of your own, so only your script can train it again."
    checks = (_task_faults, _split_faults, _input_faults, _model_faults)
    reasons = (reason for check in checks for reason in check(dataset, recipe))
    return next(reasons, None) or (oversize(dataset, recipe, device) if here else None)


def check_compatibility(dataset: Dataset, recipe: Recipe, *, here: bool = True, device: str = "auto") -> None:
    if reason := incompatibility(dataset, recipe, here=here, device=device):
        raise RecipeError(reason)


def _task_faults(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    task, target, graph = recipe.task, dataset.target, dataset.graph
    if dataset.many != isinstance(task, GraphTask):
        yield (
            f"This is a set of {dataset.num_graphs} graphs, so its task is to classify graphs."
            if dataset.many
            else "Classifying graphs needs a set of many graphs, such as shapes or mutag. This is a single graph."
        )
    if task.name in ("node", "regression", "graph"):
        if target is None or not target.known.any():
            yield "Nothing here has a label to learn from. Choose a target column, or predict links or embed instead."
        elif task.name == "regression":
            if target.classes is not None:
                yield f"Regression needs a numeric target, and '{target.name}' holds classes. Classify nodes instead."
            elif np.ptp(target.values[target.known]) == 0:
                yield f"'{target.name}' has the same value everywhere, so there is nothing to predict."
        elif target.classes is None:
            yield f"Classification needs classes, and '{target.name}' holds numbers. Use regression instead."
        elif np.ptp(target.values[target.known]) == 0:
            yield "All labels are of one class, so there is nothing to tell apart. Label a second class."
        elif isinstance(task, GraphTask) and target.known.sum() < 2 * task.folds:
            yield f"{task.folds} folds need at least {2 * task.folds} labelled graphs. Use fewer folds."
    if task.name == "link":
        links = len(graph.pair_keys)
        if links < _FEWEST_LINKS:
            yield f"Predicting links needs at least {_FEWEST_LINKS} edges, so that some can be held out."
        elif graph.num_nodes * (graph.num_nodes - 1) // 2 - links < _FEWEST_LINKS:
            yield "Nearly every pair of nodes is already joined, so there are no missing links to predict."
    if isinstance(task, EmbedTask):
        if task.objective == "walk" and graph.num_edges == 0:
            yield "Random walks need edges, and this graph has none."
        elif graph.num_nodes < 2:
            yield "An embedding compares nodes, so it needs at least two."


def _split_faults(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    split, graph, task = recipe.split, dataset.graph, recipe.task.name
    if split.train_share + split.validation_share > 1 + 1e-9:
        yield "The training and validation shares add up to more than 1. Lower one of them."
    if task == "graph" and split.split != "random":
        yield "A set of graphs is scored by random folds, whose test graphs are already unseen. Use the random split."
    if task == "link" and split.split in ("public", "column"):
        yield f"The {split.split} split holds out nodes' labels, not edges. Predict links on a random or inductive split."
    if split.split == "public" and graph.splits is None:
        yield "This graph comes with no public split. Use a random one."
    if split.split == "column":
        if split.split_column not in graph.columns:
            named = f"'{split.split_column}'" if split.split_column else "that says train, val or test"
            yield f"The graph has no node column {named}. Add one, or use a random split."
            return
        values = graph.columns[split.split_column]
        if (parts := column_parts(values)).min() < 0:
            row = parts.argmin()
            yield (
                f"Node '{graph.ids[row]}' has '{values[row]}' in the column '{split.split_column}'. "
                "A split column may hold only train, val, test or nothing."
            )
    if split.split in ("public", "column") and graph.target is not None and task != "embed":
        given = column_parts(graph.columns[split.split_column]) if split.split == "column" else graph.splits
        if not ((given == Part.TRAIN) & graph.target.known).any(axis=-1).all():
            yield "The split marks no labelled node for training. Mark some, or use a random split."


def _input_faults(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    inputs, graph = recipe.inputs, dataset.graph
    if inputs.features == "given" and graph.features is None:
        yield "This graph has no features of its own. Use ids, structure or eigenvectors as its features."
    if inputs.features in ("one-hot", "learned") and (dataset.many or recipe.split.split == "inductive"):
        yield "Ids say nothing about nodes that were absent in training. Use degree and structure as the features."
    if reason := _negative_weight(dataset, recipe):
        yield reason


def _negative_weight(dataset: Dataset, recipe: Recipe) -> str | None:
    graph, model, inputs = dataset.graph, recipe.model, recipe.inputs
    used = inputs.features == "eigenvectors" or (model.uses_weights and not isinstance(model, Mlp))
    if not used or inputs.edge_weights != "use" or graph.weights is None or graph.weights.min() >= 0:
        return None
    row = int(np.argmax(graph.weights < 0))
    source, target = graph.ids[graph.edges[:, row]]
    # Only the import report knows the file's line.
    places = (note.arguments.get("where") for note in dataset.notes if note.code == "negative_weights")
    lines = "".join(f"The file's first is at {place}. " for place in places)
    return (
        f"The edge from '{source}' to '{target}' has the weight {graph.weights[row]:g}, and negative weights make "
        f"degrees meaningless. {lines}Set the edge weights to 'absolute' or 'ignore'."
    )


def _model_faults(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    model = recipe.model
    if isinstance(model, Spectral) and (dataset.many or recipe.split.split == "inductive"):
        yield (
            "Spectral CNN learns a filter on one graph's eigenvectors, so it can't carry over to other graphs or new "
            "nodes. ChebNet can."
        )
    if isinstance(model, Monet) and model.coordinates == "positions" and dataset.graph.positions is None:
        yield "This graph has no node positions. Take MoNet's pseudo-coordinates from the degrees."


def transfer_incompatibility(trained: Dataset, recipe: Recipe, other: Dataset) -> str | None:
    """Why a run of this recipe on ``trained`` can't predict on ``other``, or ``None`` if it can."""
    if recipe.own:
        return "Predicting on another graph needs one of gnnviz's models, and this run was recorded from your own."
    old, new = trained.graph, other.graph
    if other.many and not trained.many:
        return "This run was trained on a single graph, so it can't predict on a set of graphs."
    same_nodes = np.array_equal(old.ids, new.ids)
    if isinstance(recipe.model, Spectral) and not (same_nodes and np.array_equal(old.edges, new.edges)):
        return (
            "Spectral CNN's filter is tied to the eigenvectors of the graph it was trained on. ChebNet's carries over."
        )
    if recipe.inputs.features in ("one-hot", "learned") and not same_nodes:
        return (
            "This run knows nodes by their ids, which say nothing about another graph. Train it on features, or on "
            "degree and structure."
        )
    if recipe.inputs.features == "given":
        present = set(new.feature_names)
        categorical = {name.partition("=")[0] for name in present if "=" in name}
        missing = [name for name in old.feature_names if name not in present]
        lacking = [name for name in missing if "=" not in name or name.partition("=")[0] not in categorical]
        if lacking or len(missing) == old.num_features:
            names = lacking or missing
            listed = ", ".join(f"'{name}'" for name in names[:3]) + (f" and {len(names) - 3} more" * (len(names) > 3))
            return f"The graph lacks features that the run was trained on: {listed}."
        if old.feature_names[0] == "x0" and new.num_features != old.num_features:
            return f"The run was trained on {old.num_features} features, and this graph has {new.num_features}."
    if isinstance(recipe.model, Monet) and recipe.model.coordinates == "positions" and new.positions is None:
        return "This run uses node positions, and the graph has none."
    return _negative_weight(other, recipe)


def remarks(dataset: Dataset, recipe: Recipe) -> list[str]:
    """What the recipe ignores or makes up on this dataset."""
    graph, model, inputs = dataset.graph, recipe.model, recipe.inputs
    said: list[str] = []
    if recipe.own:
        return said
    if isinstance(model, Mlp):
        said.append("The MLP ignores the edges.")
    else:
        if graph.weights is not None and (inputs.edge_weights == "ignore" or not model.uses_weights):
            said.append(f"Edge weights are ignored{'' if model.uses_weights else ' by ' + model.label}.")
        if graph.directed and (inputs.direction == "ignore" or not model.uses_direction):
            said.append(f"Edge direction is ignored{'' if model.uses_direction else ' by ' + model.label}.")
    if graph.directed and recipe.task.name == "link":
        said.append("Links are predicted without their direction.")
    if inputs.features != "given":
        made_up = choices(inputs.settings()["features"])[inputs.features]
        said.append(f"Features: {made_up}.")
    if isinstance(model, Sampled) and any(model.fanouts) and sizes.is_large(graph):
        said.append("This graph is large, so training samples neighbours. Scores use them all.")
    if isinstance(model, Gcn) and model.self_term == "residual" and model.depth < 3:
        said.append("The residual applies only to layers that keep their width, so it needs more layers.")
    if isinstance(model, Spectral) and model.basis <= (zeros := int(components(graph).max()) + 1):
        said.append(f"The graph has {zeros} components, so a basis this small holds only eigenvectors of frequency 0.")
    if isinstance(model, Sage) and model.aggregator == "lstm":
        said.append(f"The LSTM reads at most {LSTM_NEIGHBOURS} neighbours of a node.")
    return said
