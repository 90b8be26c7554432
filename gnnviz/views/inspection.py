"""One node of a run: its computation graph, the explanation of its prediction, and what would change that."""

from __future__ import annotations

from typing import Literal

import numpy as np
from pydantic import NonNegativeInt

from gnnviz import files
from gnnviz.analysis import folds
from gnnviz.analysis.what_if import Change
from gnnviz.figures import inspection as figures
from gnnviz.graphs.molecules import from_smiles
from gnnviz.jobs.work import inspection as inspection_jobs
from gnnviz.runs import Run, Snapshot
from gnnviz.views import molecules, timeline
from gnnviz.views.board import Board, Canvas, Changes, Columns, Element, Event, Progress, Space, Text, caption, tall
from gnnviz.views.controls import Button, choice
from gnnviz.views.layout import surroundings, target_fill
from gnnviz.views.selection import finder, node_canvas, node_table, selected_or_example
from gnnviz.views.timeline import RESERVED
from gnnviz.views.view import Context, Options, View
from gnnviz.views.what_if import what_if

_WHOLE, _UPPER, _LOWER = tall(RESERVED), tall(RESERVED, 0.6, less=9), tall(RESERVED, 0.4)

Question = Literal["computation", "why", "what_if"]
_QUESTIONS: dict[Question, str] = {"computation": "Computation", "why": "Why", "what_if": "What if"}


class InspectionOptions(Options):
    per_run = ("changes", "tried")

    question: Question = "computation"
    sampled: bool = True  # the tree of a model that samples its neighbours in training
    sample: NonNegativeInt = 0  # its seed
    step: tuple[int, int, int] | None = None  # that is open in the tree: the root's row, its own row, and its layer
    changes: tuple[Change, ...] = ()  # to the graph
    tried: molecules.Tried | None = None
    feature: int | None = None  # the column that is offered for a change


def _board(context: Context, options: InspectionOptions) -> Board:
    run, graph = context.the_run, context.dataset.graph
    node = selected_or_example(graph, options.selection)
    selection = options.selection or (graph.ids[node],)
    toolbar: list[Element] = [choice("question", "View", _QUESTIONS, options.question, style="buttons")]
    samples = options.question == "computation" and any(run.recipe.model.fanouts)
    if samples:
        toolbar += [
            choice(
                "sampled", "Neighbours", {True: "Sampled", False: "All neighbours"}, options.sampled, style="buttons"
            ),
            Button("resample", "Resample", {"sample": options.sample + 1}, "casino", disabled=not options.sampled),
        ]

    def draw(snapshot: Snapshot) -> list[Element]:
        snapshot = run.snapshot(snapshot.epoch) or snapshot  # a worker can only rebuild the network at a kept epoch
        if options.question == "what_if" and from_smiles(run.dataset):
            return [molecules.what_if(context, snapshot, node, options.tried)]
        if options.question == "what_if":
            return [what_if(context, snapshot, node, selection, options.changes, options.feature)]
        if options.question == "why":
            return [_why(context, snapshot, node, selection)]
        sample = options.sample if samples and options.sampled else None
        return [_computation(context, snapshot, node, selection, sample, options.step)]

    best = run.snapshot() if run.status.best_epoch is not None else None
    first_only = best is not None and folds.first_only(run, best)
    only_best = "This run kept its folds' networks only at their best epochs." * first_only
    body = timeline.follow(run, options.epoch, draw, only_best=only_best)
    return Board(body, [*toolbar, Space(), finder(run.dataset)], live=True, stage=bool(run.snapshot_epochs))


INSPECTION = View("inspection", InspectionOptions, _board, page="inspect")


def _graph(context: Context, node: int, selection: tuple[str, ...]) -> Canvas:
    scene, rows = surroundings(context, target_fill(context.dataset), [node])
    scene |= {"legend": False, "title": "Click a node"}
    return node_canvas("graph", scene, context.dataset.graph.ids[rows], selection, _UPPER)


def _cutoff(run: Run, snapshot: Snapshot, node: int) -> float | None:
    membership = run.dataset.membership
    return snapshot.cutoff_at(node if membership is None else membership[node])


def _source(run: Run, epoch: int, predicting: np.ndarray) -> str:
    """When the outcome was worked out, and in a set of graphs by which of the folds."""
    if not folds.has_folds(run):
        return f"at epoch {epoch}"
    if len(predicting) > 1:
        return f"by the mean of {len(predicting)} folds, at {folds.moment(run, epoch)}"
    when = "its best epoch" if epoch == run.status.best_epoch else f"epoch {epoch}"
    return f"by fold {predicting[0] + 1}, which held this graph out, at {when}"


def _computation(
    context: Context,
    snapshot: Snapshot,
    node: int,
    selection: tuple[str, ...],
    sample: int | None,
    step: tuple[int, int, int] | None,
) -> Columns:
    run, graph, fill = context.the_run, context.dataset.graph, target_fill(context.dataset)
    answer = context.ask(inspection_jobs.unroll(run.id, inspection_jobs.epoch_key(run, snapshot.epoch), node, sample))
    around = _graph(context, node, selection)
    if (found := context.latest(answer, (run.id, node))) is None:
        return Columns([3, 4, 5], [[around], [Progress(answer, "Rebuilding the network", compact=True)], []])
    if "tree" not in found:
        words = f"{run.recipe.model.label} doesn't write out its messages, so there is no tree to show. Why and What if work."
        return Columns([3, 9], [[around], [Text(words, "info")]])
    tree = files.array_json(found["tree"])
    places = tree["places"]
    picked = next((i for i, p in enumerate(places) if "steps" in p and (node, p["node"], p["layer"]) == step), 0)

    def pick(event: Event) -> Changes:
        place = places[min(event["picked"], len(places) - 1)]
        opened: Changes = {"step": (node, place["node"], place["layer"])}
        return opened if "steps" in place else {**opened, "selection": (graph.ids[place["node"]],)}

    note = _source(run, snapshot.epoch, found["folds"]).capitalize()
    note += ", from this sample" * (sample is not None and not run.dataset.many)
    note += ". The steps are fold 1's" * (len(found["folds"]) > 1)
    outcome = Canvas(
        "outcome",
        figures.outcome_table(run, node, np.array(tree["outcome"]), note + ".", _cutoff(run, snapshot, node)),
        _LOWER,
    )
    middle = [
        Canvas("tree", figures.tree_scene(graph, fill, places, picked), _WHOLE, pick),
        Text("Thicker is a longer message. Click a step to open it.")
        if sample is None
        else Text("A sample, as in training. Evaluation uses all neighbours."),
    ]
    right = [
        Canvas("steps", figures.steps_table(graph, fill, places[picked]), _WHOLE),
        Text("The messages are combined into the aggregate, which the rows below it update."),
    ]
    return Columns([3, 4, 5], [[around, outcome], middle, right])


def _why(context: Context, snapshot: Snapshot, node: int, selection: tuple[str, ...]) -> Columns:
    run, graph, fill = context.the_run, context.dataset.graph, target_fill(context.dataset)
    answer = context.ask(inspection_jobs.explain(run.id, inspection_jobs.epoch_key(run, snapshot.epoch), node))
    around, progress = _graph(context, node, selection), Progress(answer, "GNNExplainer", compact=True)
    if (found := context.latest(answer, (run.id, node))) is None:
        return Columns([3, 5, 4], [[around], [progress], []])
    title, doubt = figures.verdict(found, figures.classes_of(run) is not None, _cutoff(run, snapshot, node))
    said = caption(doubt, f"GNNExplainer's mask for the outcome {_source(run, snapshot.epoch, found['folds'])}.")
    middle = [
        node_canvas("explanation", *figures.explanation_scene(graph, fill, node, found, title), selection, _WHOLE),
        said if answer.result else progress,
    ]
    if "atom_shares" in found:
        about = molecules.outcome_name(run, int(found["column"]))
        said = caption(f"Orange atoms raise {about}, and blue ones lower it, by integrated gradients.")
        picture = node_canvas(
            "explanation", molecules.painted(run, found), graph.ids[found["atoms"]], selection, _WHOLE
        )
        middle = [picture, said if answer.result else progress]
    own = found["folds"].tolist() == [folds.weighing_fold(run, snapshot, np.array([node]))]
    right = [
        node_table("edges", figures.edges_table(graph, fill, snapshot if own else None, found), _UPPER),
        Canvas("features", figures.features_table(run, found["feature_mask"]), _LOWER),
        Text("A mask of 1 is needed in full, and one of 0 can go."),
    ]
    fidelity = Canvas("fidelity", figures.fidelity_table(run, found["outcomes"], _cutoff(run, snapshot, node)), _LOWER)
    return Columns([3, 5, 4], [[around, fidelity], middle, right])
