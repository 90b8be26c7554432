"""The first format's choices on the Graph, Spectrum and Compare pages give the picture that they gave."""

import pytest

import gnnviz
from gnnviz.decks.format1 import compare, graph, spectrum
from gnnviz.views.registry import VIEWS
from tests.boards import build, control

FILTERS = {"spectrum-section": "filters"}


@pytest.mark.parametrize(
    ("page", "choices", "view", "shown"),
    [
        (graph, {}, "graph", {"colour": "target"}),
        (graph, {"graph-colour": ["graph", "component"]}, "graph", {"colour": "component"}),
        (spectrum, {"spectrum-picture": "Fiedler cut", "eigenvector-0a1b": 3}, "spectrum", {"picture": "cut"}),
        (
            spectrum,
            {"spectrum-section": "fourier", "fourier-kept-34": 9, "spectrum-signal": "target", "signal-class": 1},
            "fourier",
            {"kept": 9, "label": 1},
        ),
        (
            spectrum,
            FILTERS | {"filter-kind": "band_pass", "filter-Band-1.715": [0.4, 1.1], "filter-Softness-1.715": 0.25},
            "filters",
            {"band": (0.4, 1.1), "softness": 0.25},
        ),
        (
            spectrum,
            FILTERS | {"spectrum-laplacian": "combinatorial", "filter-kind": "heat", "filter-time-0.1": 2.0},
            "filters",
            {"time": 2.0},
        ),
        (
            spectrum,
            {"spectrum-section": "propagation", "propagation-kind": "sum", "propagation-loops": False},
            "propagation",
            {"matrix": "sum", "self_loops": False},
        ),
        (compare, {"compare-section": "runs", "compare-curve": "training loss"}, "curves", {"curve": "training_loss"}),
        (compare, {"compare-section": "pair", "pair-projection": "t-SNE"}, "pair", {"method": "tsne"}),
    ],
)
def test_controls_stand_where_they_stood(page, choices, view, shown):
    name, options = page.migrate(choices, "")
    board = build(VIEWS[name], gnnviz.load("karate"), **options)
    assert name == view
    for option, value in shown.items():
        assert control(board, option).value == pytest.approx(value)
