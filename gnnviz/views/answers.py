"""What a ranking answers for the selected node: a user's recommendations, or the missing end of a triple."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import NonNegativeInt

from gnnviz.analysis import answers
from gnnviz.analysis.answers import Answerer
from gnnviz.analysis.edge_predictions import record_columns
from gnnviz.figures import answers as figures
from gnnviz.figures import tables
from gnnviz.phrases import counted
from gnnviz.recipes.tasks.ranking import RecommendTask
from gnnviz.scoring.rankings import TOP
from gnnviz.views.board import Canvas, Changes, Columns, Element, Row, Text, caption
from gnnviz.views.controls import choice
from gnnviz.views.listing import plain_columns
from gnnviz.views.selection import node_canvas, node_search, node_table, selected_rows
from gnnviz.views.view import Options

_HEIGHT, _LOWER = "400px", "330px"
_HISTORY = 200
_ENDS: dict[Literal["tail", "head"], str] = {"tail": "Find the tail", "head": "Find the head"}


class AnswerOptions(Options):
    explained: str | None = None  # the id of the recommended item whose paths are shown
    relation: NonNegativeInt | None = None
    asked_end: Literal["tail", "head"] = "tail"


def section(answerer: Answerer, options: AnswerOptions) -> list[Element]:
    if isinstance(answerer.task, RecommendTask):
        return _recommendations(answerer, answerer.task, options)
    return _completion(answerer, options)


def _subject(answerer: Answerer, options: Options, allowed: np.ndarray) -> int:
    """The first selected node that is ``allowed``, or else one with a middling number of facts."""
    if len(chosen := [row for row in selected_rows(answerer.graph, options.selection) if allowed[row]]):
        return int(chosen[0])
    nodes, counts = np.unique(answerer.facts[0], return_counts=True)
    return int(nodes[np.argsort(counts, kind="stable")[len(nodes) // 2]])


def _recommendations(answerer: Answerer, task: RecommendTask, options: AnswerOptions) -> list[Element]:
    graph, is_user = answerer.graph, task.sides(answerer.graph) == 0
    user, (users, things) = _subject(answerer, options, is_user), task.nouns(graph)
    (_, _, items), scores = answerer.best(np.array([user]), np.array([0]), TOP)
    name, had = graph.shown_names[user], len(answerer.known(user))
    picker = node_search(graph, "user", f"Find a {users}", lambda row: {"selection": (graph.ids[row],)}, 200, is_user)
    head = Row([Text(f"Recommendations for {name}", "heading"), picker], "answers-head", spread=True)
    history = [_history(answerer, user, things), Text(f"{name} has {had:,}. None of those is recommended again.")]
    if not len(items):
        return [head, Columns([1, 1], [history, [Text(f"{name} has every {things} already.", "info")]], "medium")]
    place = next((at for at, item in enumerate(items) if graph.ids[item] == options.explained), 0)
    columns = [tables.numbers("", np.arange(len(items)) + 1), tables.words(things, graph.shown_names[items])]
    scene = tables.table(
        f"Top {len(items)}", [*columns, tables.numbers("score", scores)], keys=graph.ids[items].tolist(), strong=[place]
    )
    best = [
        Canvas("recommended", scene, _HEIGHT, lambda event: {"explained": str(event["key"])}),
        Text("Click one to see the paths behind it." if had else "With no history, these are the most popular."),
    ]
    return [head, Columns([1, 1], [history, best], "medium"), *_paths(answerer, user, int(items[place]), users, things)]


def _history(answerer: Answerer, user: int, things: str) -> Canvas:
    """The latest first, or else the heaviest."""
    graph, table = answerer.graph, answerer.graph.records
    rows = np.flatnonzero((table.ends == user).any(axis=0) & (answerer.task.questions(graph) >= 0))
    by = table.weights if table.times is None else table.times
    shown = (rows if by is None else rows[np.argsort(-by[rows], kind="stable")])[:_HISTORY]
    page = {things: graph.shown_names[table.ends[:, shown].sum(axis=0) - user]}
    page |= {} if table.weights is None else {"weight": table.weights[shown]}
    note = f"The first {len(shown)} of {len(rows):,}." if len(shown) < len(rows) else None
    return Canvas(
        "history", tables.table("History", plain_columns(page | record_columns(graph, shown)), note=note), _HEIGHT
    )


def _paths(answerer: Answerer, user: int, item: int, users: str, things: str) -> list[Element]:
    graph, found = answerer.graph, answers.paths(answerer, user, item, figures.PATH_ITEMS)
    who, what = graph.shown_names[[user, item]]
    if not len(found.items):
        return [Text(f"No path of three edges leads from {who} to {what}: no {users} who has it shares a {things}.")]
    scene, rows = figures.paths_scene(graph, user, item, found)
    columns = [
        tables.words(things, graph.shown_names[found.items[:TOP]]),
        tables.numbers("who have both", found.counts[:TOP]),
        tables.bars("share", found.shares[:TOP], unit="percent"),
    ]
    picture = node_canvas("paths", scene | {"title": f"Why {what}?"}, graph.ids[rows], (), _LOWER)
    said = caption(
        f"The strongest of the {counted(int(found.counts.sum()), 'path')} from {who}, through the history and",
        f"another {users}, to {what}.",
    )
    weighed = "A path counts less, the busier its nodes. This is the graph's evidence, and not the model's own sum."
    table = Canvas("through", tables.table("Through the history", columns), _LOWER)
    return [Columns([3, 2], [[picture, said], [table, Text(weighed)]], "medium")]


def _completion(answerer: Answerer, options: AnswerOptions) -> list[Element]:
    graph, names = answerer.graph, answerer.relation_names
    node = _subject(answerer, options, np.ones(graph.num_nodes, dtype=bool))
    end = choice("asked_end", "End", _ENDS, options.asked_end, style="buttons")
    shift = len(names) * (graph.directed and end.value == "head")
    has = np.bincount(answerer.facts[1, answerer.facts[0] == node], minlength=shift + len(names))[shift:][: len(names)]
    labels = {int(code): f"{names[code]} ({has[code]:,})" for code in np.argsort(-has, kind="stable")}
    relation = choice("relation", "Relation", labels, options.relation, width=240)

    def pick(row: int) -> Changes:
        return {"selection": (graph.ids[row],), "relation": None}

    asked, name = relation.value + shift, graph.shown_names[node]
    question = f"({name}, {names[relation.value]}, ?)" if not shift else f"(?, {names[relation.value]}, {name})"
    chances, known = answerer.scores(np.array([node]), np.array([asked]))[0], answerer.known(node, asked)
    known = known[np.argsort(-chances[known], kind="stable")][:_HISTORY]
    (_, _, new), _ = answerer.best(np.array([node]), np.array([asked]), TOP)

    def listed(key: str, title: str, rows: np.ndarray) -> Canvas:
        bars = tables.bars("probability", chances[rows], float(chances.max()), unit="percent")
        columns = [tables.words("answer", graph.shown_names[rows]), bars]
        canvas = node_table(key, tables.table(title, columns, keys=graph.ids[rows].tolist()), _HEIGHT)
        return replace(canvas, on_event=lambda event: {"selection": (str(event["key"]),), "relation": None})

    controls = [node_search(graph, "entity", "Find a node", pick, 200), relation, *[end] * graph.directed]
    guess = "The graph has no answer to this, so it may have none: the probabilities add up to 1 regardless."
    return [
        Text(f"Complete {question}", "heading"),
        Row(controls, "answers-head"),
        Columns(
            [1, 1],
            [
                [listed("completions", "Likeliest new answers", new), Text("Click a row to ask about that node.")],
                [
                    listed("known", "Answers that the graph has", known),
                    Text("A new answer that is as likely as these is worth a look." if len(known) else guess),
                ],
            ],
            "medium",
        ),
    ]
