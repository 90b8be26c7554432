"""What a recipe ignores or makes up on a dataset."""

from __future__ import annotations

from collections.abc import Iterator

from gnnviz.graphs import Dataset
from gnnviz.phrases import listed, listing
from gnnviz.recipes import sizes
from gnnviz.recipes.recipe import Recipe
from gnnviz.recipes.tasks.ranking import CompleteTask
from gnnviz.settings import choices


def remarks(dataset: Dataset, recipe: Recipe) -> list[str]:
    """What the recipe ignores or makes up on this dataset, in short sentences."""
    graph, model, inputs = recipe.task.seen(dataset.graph), recipe.model, recipe.inputs
    said: list[str] = []
    if recipe.own:
        return said
    if model.reach == "node":
        said.append(f"The {model.label} ignores the edges.")
    else:
        if graph.weights is not None and (inputs.edge_weights == "ignore" or not model.uses_weights):
            but = ", apart from their signs" * bool(
                model.reads_relations and inputs.edge_weights == "use" and graph.weights.min() < 0
            )
            said.append(f"Edge weights are ignored{'' if model.uses_weights else ' by ' + model.label}{but}.")
        if graph.directed and not model.reads_relations and (inputs.direction == "ignore" or not model.uses_direction):
            said.append(f"Edge direction is ignored{'' if model.uses_direction else ' by ' + model.label}.")
    said += [*recipe.task.remarks(dataset.graph), *_unused_of_edges(dataset, recipe)]
    if (target := dataset.target) and target.group and recipe.task.learns_group(dataset):
        said.append(
            f"Scores are means over all {len(target.group.names)} targets. Pictures and errors show '{target.name}'."
        )
    elif target and target.group and len(target.group.names) > 1 and not recipe.task.on_edges:
        others = [name for name in target.group.names if name != target.name]
        said.append(f"Of the {len(others) + 1} targets, only '{target.name}' is used, and not {listed(others)}.")
    if inputs.features != "given":
        made_up = choices(inputs.settings()["features"])[inputs.features]
        said.append(f"Features: {made_up}.")
    if inputs.added:
        said.append(f"Added to the features: {choices(inputs.settings()['added_features'])[inputs.added_features]}.")
    if graph.kinds and len(graph.kinds.names) > 1:
        given = "A node's kind is one of its features" if inputs.kinds(graph) else "A node's kind is not a feature"
        said.append(f"{given}, and all kinds share one network." if not model.reads_relations else f"{given}.")
    if any(model.fanouts) and sizes.is_large(graph):
        said.append("This graph is large, so training samples neighbours. Scores use them all.")
    return said + model.remarks(graph)


def _unused_of_edges(dataset: Dataset, recipe: Recipe) -> Iterator[str]:
    if (table := dataset.graph.edge_table) is None:
        return
    task, split = recipe.task, recipe.split.split
    read = task.level == "edge" or recipe.edge_inputs(dataset.graph)
    used = {
        "types": read or recipe.model.reads_relations or isinstance(task, CompleteTask),
        "times": split == "time",
        "features": read,
    }
    if unused := [name for name, is_used in used.items() if getattr(table, name) is not None and not is_used]:
        yield f"The edges' {listing(unused)} are ignored."
    if table.target and task.level != "edge":
        names = listed(table.target.group.names if table.target.group else [table.target.name])
        if task.on_edges:
            yield f"This predicts which links exist, and not the edges' {names}."
        else:
            yield f"The edges' target, {names}, is ignored."
    if table.parts is not None and not (task.on_edges and split == "public"):
        yield f"The edges' own split is ignored, {f'for a {split} one' if task.on_edges else 'so all are used'}."
