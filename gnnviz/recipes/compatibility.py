"""Whether a recipe suits a dataset, in sentences that the app, the command line and the API all show."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from gnnviz.exceptions import RecipeError
from gnnviz.graphs import Dataset, Graph, Part, molecules
from gnnviz.graphs.edge_inputs import edge_input_names
from gnnviz.graphs.notes import leaks_left_out
from gnnviz.graphs.text_features import source_column
from gnnviz.phrases import listed
from gnnviz.recipes.footprint import memory_refusal
from gnnviz.recipes.recipe import Recipe, Split
from gnnviz.recipes.tasks import TaskSettings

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
        if values.dtype == object
        and column_parts(values[:20]).min() >= 0
        and (parts := column_parts(values)).min() >= 0
        and Part.TRAIN in parts
    ]


def incompatibility(dataset: Dataset, recipe: Recipe, *, here: bool = True, device: str = "auto") -> str | None:
    """Why this recipe can't be trained on this dataset, on the ``device`` ``here`` or else anywhere. ``None`` if it can."""
    if recipe.own:
        return "This run was recorded from a model of your own, so only your script can train it again."
    if here and (reason := recipe.model.absence()):
        return reason
    checks = (_task_faults, _split_faults, _input_faults, _model_faults)
    reasons = (reason for check in checks for reason in check(dataset, recipe))
    return next(reasons, None) or (memory_refusal(dataset, recipe, device) if here else None)


def check_compatibility(dataset: Dataset, recipe: Recipe, *, here: bool = True, device: str = "auto") -> None:
    """Raise the ``incompatibility``, if there is one."""
    if reason := incompatibility(dataset, recipe, here=here, device=device):
        raise RecipeError(reason)


def _task_faults(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    return recipe.task.refusals(dataset)


def _split_faults(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    return split_faults(dataset, recipe.split, recipe.task)


def split_faults(dataset: Dataset, split: Split, task: TaskSettings) -> Iterator[str]:
    """Each reason why this split can't be made."""
    graph = dataset.graph
    if split.train_share + split.validation_share > 1 + 1e-9:
        yield "The training and validation shares add up to more than 1. Lower one of them."
    if reason := task.split_refusal(split.split):
        yield reason
    if split.split == "scaffold" and not (dataset.many and molecules.SCAFFOLD in graph.columns):
        yield "Only molecules that were read from SMILES have scaffolds. Use a random split."
    if split.split == "public" and task.on_edges:
        if (own := graph.records.parts) is None or Part.TRAIN not in own[task.questions(graph) >= 0]:
            yield "The edges come with no split of their own that marks some for training. Use a random one."
    elif split.split == "public" and graph.splits is None:
        yield "This graph comes with no public split. Use a random one."
    if split.split == "time" and task.on_edges and graph.records.times is None:
        yield "The edges have no times. Choose a column of times, or use a random split."
    elif split.split == "time" and task.on_edges and len(np.unique(task.first_times(graph))) < 3:
        yield "A split by time needs edges that first appear at three or more different times. Use a random split."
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
    if split.split in ("public", "column") and dataset.target is not None and task.supervised:
        given = column_parts(graph.columns[split.split_column]) if split.split == "column" else graph.splits
        rows = molecules.first_nodes(dataset) if dataset.many else slice(None)
        if given is not None and not ((given[..., rows] == Part.TRAIN) & task.known(dataset)).any(axis=-1).all():
            yield "The split marks no labelled node for training. Mark some, or use a random split."


def _input_faults(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    inputs, graph = recipe.inputs, dataset.graph
    if inputs.features == "given" and graph.features is None:
        yield "This graph has no features of its own. Use ids, structure or eigenvectors as its features."
    if inputs.features in ("one-hot", "learned") and (dataset.many or recipe.split.split == "inductive"):
        yield "Ids say nothing about nodes that were absent in training. Use degree and structure as the features."
    if reason := _negative_weight(dataset, recipe, recipe.task.seen(graph)):
        yield reason


def _negative_weight(dataset: Dataset, recipe: Recipe, graph: Graph) -> str | None:
    model, inputs = recipe.model, recipe.inputs
    used = inputs.features == "eigenvectors" or (model.uses_weights and model.reach != "node")
    if not used or inputs.edge_weights != "use" or graph.weights is None or graph.weights.min() >= 0:
        return None
    row = int(np.argmax(graph.weights < 0))
    source, target = graph.ids[graph.edges[:, row]]
    # Only the import report knows the file's line.
    places = (note.arguments.get("where") for note in dataset.notes if note.code == "negative_weights")
    lines = "".join(f"The file's first is at {place}. " for place in places)
    return (
        f"The edge from '{source}' to '{target}' has the weight {graph.weights[row]:g}, and negative weights make "
        f"degrees meaningless. {lines}Set the edge weights to 'absolute' or 'ignore'. Or use R-GCN, which reads their signs."
    )


def _model_faults(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    if reason := recipe.model.network_refusal():
        yield reason
    if reason := recipe.model.refusal(dataset.graph, inductive=dataset.many or recipe.split.split == "inductive"):
        yield reason


def transfer_incompatibility(trained: Dataset, recipe: Recipe, other: Dataset) -> str | None:
    """Why a run of this recipe on ``trained`` can't predict on ``other``, or ``None`` if it can."""
    if recipe.own:
        return "Predicting on another graph needs one of gnnviz's models, and this run was recorded from your own."
    if reason := recipe.model.absence():
        return reason
    old, new = trained.graph, other.graph
    if molecules.from_smiles(trained) and not molecules.from_smiles(other):
        return "This run was trained on molecules, so it predicts on a table with a column of SMILES."
    if other.many and not trained.many:
        return "This run was trained on a single graph, so it can't predict on a set of graphs."
    if reason := recipe.model.transfer_refusal(old, new):
        return reason
    if recipe.inputs.features in ("one-hot", "learned") and not np.array_equal(old.ids, new.ids):
        if recipe.task.level == "query":
            return "This run knows nodes by their ids, and this graph has other nodes. Train on it, with the new edges."
        return (
            "This run knows nodes by their ids, which say nothing about another graph. Train it on features, or on "
            "degree and structure."
        )
    if recipe.inputs.features == "given":
        present = set(new.feature_names)
        texts = {name for name, values in new.columns.items() if values.dtype == object}
        categorical = {source_column(name) for name in present if "=" in name} | texts
        missing = [name for name in old.feature_names if name not in present]
        lacking = [name for name in missing if "=" not in name or source_column(name) not in categorical]
        if lacking or (len(missing) == old.num_features and not texts.intersection(map(source_column, missing))):
            names = lacking or missing
            return f"The graph lacks features that the run was trained on: {listed(names)}."
        given, offered = (each.graph.num_features + len(leaks_left_out(each.notes)) for each in (trained, other))
        if old.feature_names[0] == "x0" and offered not in (given, old.num_features):
            return f"The run was trained on {given} features, and this graph has {offered}."
    if (wanted := recipe.edge_inputs(old)) and new.num_edges:
        absent = [name for name in wanted if name not in edge_input_names(new)]
        if lacking := absent if len(absent) == len(wanted) else [name for name in absent if "=" not in name]:
            return f"The graph's edges lack what the run was trained on: {listed(lacking)}."
    if kinds := recipe.inputs.kinds(old):
        found = {kind for kind, count in new.kinds.counts().items() if count} if new.kinds else set()
        if not found or not found <= set(kinds):
            return (
                f"The run was trained on nodes of the kinds {listed(kinds, 8)}, and this graph has "
                f"{listed(sorted(found), 8) or 'no kinds'}. Name its columns as those of the first were."
            )
    if recipe.task.level in ("edge", "query") and old.directed != new.directed:
        return (
            f"The run was trained on {'a directed' if old.directed else 'an undirected'} graph. Read this one so too."
        )
    if recipe.task.level == "query" and _types(old) != _types(new):
        return f"The run knows the relations {listed(_types(old), 8) or 'of no type'}, and this graph has others."
    return _negative_weight(other, recipe, recipe.task.seen(new))


def _types(graph: Graph) -> tuple[str, ...]:
    return graph.records.types.names if graph.records.types else ()
