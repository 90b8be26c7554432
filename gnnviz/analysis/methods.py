"""How a run was scored, in a few sentences."""

from __future__ import annotations

import numpy as np

from gnnviz.analysis import folds, predictions
from gnnviz.graphs import Part
from gnnviz.recipes.edge_splits import described_cuts, edge_split
from gnnviz.recipes.tasks.ranking import RankingTask, RecommendTask
from gnnviz.runs import Run
from gnnviz.scoring.metrics import format_score


def method_of(run: Run) -> str:
    task, split, graph = run.recipe.task, run.recipe.split.split, run.dataset.graph
    held = edge_split(graph, run.recipe) if task.on_edges and split != "inductive" else None
    parts, when = (held.parts, described_cuts(graph, held)) if held else (run.parts, "")
    counts = ", ".join(f"{np.sum(parts == part):,} {predictions.PART_NAMES[part]}" for part in tuple(Part)[1:])
    if run.recipe.own:
        scored = f"Its output was scored by your masks: {counts} {'graphs' if run.dataset.many else 'nodes'}."
        return f"Recorded from your own model. {'Its output is not scored.' if task.probed else scored}"
    if folds.has_folds(run):
        return _fold_method(run)
    if task.level == "graph":
        return f"The {split} split has {counts} graphs."
    if task.level == "pair":
        turned = " Up to half of those are edges turned round." * task.directed(run.dataset.graph)
        return f"Held-out edges, which carried no messages, against as many non-edges ({split} split).{turned} {when}".strip()
    if task.on_edges:
        return f"The {split} split has {counts} edges. {when} {_edge_method(run)}".replace("  ", " ")
    if not task.probed:
        return f"The {split} split has {counts} nodes."
    if "probe" not in run.result:
        return "There are no labels to score the embeddings by. The Embeddings page shows them."
    return f"Trained without labels, and scored by a linear model on the embeddings ({split} split: {counts} nodes)."


def _edge_method(run: Run) -> str:
    task, graph = run.recipe.task, run.dataset.graph
    if not isinstance(task, RankingTask):
        return "No edge's own label is in the graph when it is predicted."
    ranked, asked = len(run.result.get("test_ranks", ())), edge_split(graph, run.recipe).parts == Part.TEST
    sampled = ranked < len(np.unique(task.questions(graph)[asked]))
    some = f" A random {ranked:,} of the test's answers were ranked." * sampled
    if isinstance(task, RecommendTask):
        user, item = task.nouns(graph)
        return f"Each {user}'s held-out edges are sought in the top 20 of every {item} not had before.{some}"
    return (
        "Each end of a held-out triple is ranked among all nodes, leaving out the other true answers, with ties counted "
        f"against it. Validation can't leave out the test's answers, so it reads lower.{some}"
    )


def _fold_method(run: Run) -> str:
    def listed(name: str) -> str:
        return ", ".join(str(x) if name == "fold_epochs" else format_score(run.metric, x) for x in run.result[name])

    said = "Each graph was tested by the network of the fold that never saw it, at that fold's best epoch"
    said += f" ({listed('fold_epochs')})" if "fold_epochs" in run.result else ""
    said += f": {listed('fold_accuracies')}."
    if curve := [row["validation_score"] for row in run.history if "validation_score" in row]:
        said += " The validation figure is the mean of the folds' best scores"
        said += f" ({listed('fold_validations')})" if "fold_validations" in run.result else ""
        said += f". The curve is their mean at each epoch, and peaks at {format_score(run.metric, max(curve))}."
    return said
