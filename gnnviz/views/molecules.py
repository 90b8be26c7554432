"""One molecule of a run: what each atom adds to its prediction, and what the prediction would be for another."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from gnnviz.analysis import folds, layout
from gnnviz.exceptions import GnnvizError, GraphError
from gnnviz.figures import inspection as figures
from gnnviz.figures import palette, scenes, tables
from gnnviz.figures.types import Fill, Fixed, GraphScene, TableScene
from gnnviz.files import Arrays
from gnnviz.graphs import Graph, chemistry, molecules
from gnnviz.jobs.work import inspection
from gnnviz.runs import Run, Snapshot
from gnnviz.scoring.metrics import rare_class
from gnnviz.views.board import Canvas, Changes, Columns, Element, Progress, Row, Text, caption, tall
from gnnviz.views.controls import Button, Picker, Search
from gnnviz.views.timeline import RESERVED
from gnnviz.views.view import Context

Tried = tuple[int, tuple[str, ...]]  # a graph of the set, and each SMILES that was tried in its place, the latest last

_OFFERED = chemistry.ELEMENTS[:7]


def outcome_name(run: Run, column: int) -> str:
    """What this column of a prediction is."""
    target = run.dataset.target
    assert target is not None
    return f"the probability that {target.name} is {target.classes[column]}" if target.classes else target.name


def _picture(graph: Graph, fill: Fill, title: str) -> GraphScene:
    """With each atom's number after its symbol, as tables and lists name it."""
    scene = scenes.graph_scene(graph, layout.layout(graph), fill, title=title, dims=False)
    return scene | {"symbols": Fixed(graph.columns[molecules.ELEMENT] if graph.names is None else graph.names)}


def painted(run: Run, found: Arrays) -> GraphScene:
    """The whole molecule, with each atom in the colour of its share in the outcome."""
    fill = scenes.value_fill("share", found["atom_shares"], signed=True)
    graph = run.dataset.graph.subgraph(found["atoms"])
    return _picture(graph, fill, "What each atom adds")


def _by_element(graph: Graph) -> Fill:
    colors = {"C": palette.UNKNOWN, "N": "#3b76d6", "O": "#d8483a", "S": "#d9a400"}
    index = [
        list(colors).index(symbol) if symbol in colors else len(colors) for symbol in graph.columns[molecules.ELEMENT]
    ]
    return {"colors": [*colors.values(), "#2a9d6f"], "index": np.array(index)}


@lru_cache(maxsize=64)
def _graph_of(smiles: str) -> Graph:
    return chemistry.molecule_set("molecule", [chemistry.parse(smiles)]).graph


def _outcomes(run: Run, texts: tuple[str, ...], output: np.ndarray) -> TableScene:
    """Of several classes, that which the first molecule is predicted to be."""
    target, classes = run.dataset.target, figures.classes_of(run)
    assert target is not None
    column = 0 if not classes else rare_class(target) if len(classes) == 2 else int(output[0].argmax())
    values = output[:, column]
    columns = [
        tables.words("", ["as it is", *texts[1:]]),
        tables.bars("", values, 1, unit="percent") if classes else tables.numbers("predicted", values),
        tables.words(
            "change", ["", *(f"{step:+.1%}" if classes else f"{step:+.3g}" for step in values[1:] - values[0])]
        ),
    ]
    return tables.table(f"Predicted: {outcome_name(run, column)}", columns, strong=[len(values) - 1])


def _edits(row: int, texts: tuple[str, ...]) -> list[Element]:
    smiles, graph = texts[-1], _graph_of(texts[-1])
    names, symbols = graph.shown_names, graph.columns[molecules.ELEMENT]

    def trying(text: str) -> Changes:
        return {"tried": (row, (*texts[1:], text))}

    def typed(text: str) -> Changes:
        try:
            chemistry.parse(text)
        except GraphError as error:
            raise GnnvizError(f"'{text:.60}' can't be read. {error}") from error
        return trying(text.strip())

    atoms = {
        (atom, element): f"{names[atom]} → {element or 'none'}"
        for atom in range(graph.num_nodes)
        for element in (*_OFFERED, None)
        if element != symbols[atom]
    }
    bonds = {
        (one, other, kind): f"{names[one]}–{names[other]} → {kind or 'none'}"
        for (one, other), order in zip(graph.edges.T.tolist(), molecules.bond_orders(graph), strict=True)
        for kind in (*molecules.BONDS[:3], None)
        if kind != molecules.BONDS[order - 1]
    }
    undo = Button("undo", "Undo", {"tried": (row, texts[1:-1])}, disabled=len(texts) == 1, quiet=True)
    pickers: list[Element] = [
        Picker("atom", "Change an atom", atoms, lambda edit: trying(chemistry.with_atom(smiles, *edit)), 170),
        Picker("bond", "Change a bond", bonds, lambda edit: trying(chemistry.with_bond(smiles, *edit)), 190),
    ]
    box = Search("smiles", "Type a SMILES", smiles, on_change=lambda text: typed(text) if text.strip() else {})
    return [Row([box, undo]), Row(pickers, align="top")]


def what_if(context: Context, snapshot: Snapshot, node: int, tried: Tried | None) -> Columns:
    """The node's molecule after the edits, beside the prediction for each step."""
    run, dataset = context.the_run, context.dataset
    assert dataset.membership is not None
    row = int(dataset.membership[node])
    texts = (molecules.graph_column(dataset, molecules.SMILES)[row], *(tried[1] if tried and tried[0] == row else ()))
    answer = context.ask(inspection.molecules(run.id, inspection.epoch_key(run, snapshot.epoch), node, texts))
    graph, name = _graph_of(texts[-1]), molecules.graph_names(dataset, np.array([row]))[0]
    scene = _picture(graph, _by_element(graph), name if len(texts) == 1 else f"In place of {name}")
    left = [
        Canvas("molecule", scene, tall(RESERVED)),
        caption(f"Predictions are those at {folds.moment(run, snapshot.epoch)}.", "Nothing is retrained."),
    ]
    right = _edits(row, texts)
    if answer.result is None:
        right.append(Progress(answer, "Predicting", compact=True))
    else:
        right.append(Canvas("shifts", _outcomes(run, texts, answer.result["output"]), tall(RESERVED, less=120)))
        right.append(Text("A molecule unlike those that it was trained on gets a prediction too, but not a sound one."))
    return Columns([7, 5], [left, right])
