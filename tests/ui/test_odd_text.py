"""Users' names stay text in whatever a page hands to Streamlit, to plotly, to the canvas and to a spreadsheet."""

import csv
import io
import os

import numpy as np
import pytest

import gnnviz
from gnnviz.graphs import saved
from tests.odd_text import TAG, odd, oddly_named
from tests.samples import TASK_VARIANTS
from tests.ui.wandering import PAGES, strings

STEPS = int(os.environ.get("ODD_STEPS", 2))
# Streamlit shows these as they are. It reads every other text as Markdown.
LITERAL = {
    ("bidi_component", "json"),
    *((kind, part) for kind in ("selectbox", "multiselect") for part in ("options", "rawValue", "rawValues")),
    *((kind, part) for kind in ("text_input", "text_area") for part in ("default", "value")),
}
ESCAPED = ("\\<b", "&lt;b")


def assert_text(view):
    """Returns how many names it met."""
    literal = [*strings(view.scenes), *strings([table.to_dict("split") for table in view.tables])]
    marked = []
    for kind, message in view.elements:
        for where, text in strings(message, (kind,)):
            if where[-1] != "id":
                (literal if where in LITERAL else marked).append((where, text))
    assert [(view.path, where, text) for where, text in marked if TAG in text] == []
    assert [(view.path, where, text) for where, text in literal if any(sign in text for sign in ESCAPED)] == []
    return sum(TAG in text for _, text in literal) + sum(sign in text for _, text in marked for sign in ESCAPED)


@pytest.mark.parametrize("task", ["node", "regression", "link", "graph"])
def test_names_stay_text_on_every_page_and_in_every_csv(task, wanderer, home):
    dataset, rng, sheets = saved.save(oddly_named(task), odd("graph")), np.random.default_rng(0), {}
    runs = [gnnviz.train(dataset, model, epochs=2, device="cpu", **TASK_VARIANTS[task]) for model in ("gcn", "gat")]
    for run in runs:
        run.rename(odd("run"))
    wanderer.arrive(dataset, runs[1], dataset.graph.ids[:1], odd("file").replace("/", "") + ".json")
    for page in PAGES:
        views = list(wanderer.wander(page, rng, STEPS))
        assert sum(map(assert_text, views)), page
        sheets |= {name: make for view in views for name, make in view.downloads.items() if name.endswith(".csv")}
    cells = [
        cell for make in sheets.values() for row in csv.reader(io.StringIO(make().decode("utf-8-sig"))) for cell in row
    ]
    assert len(sheets) >= 4 and any(TAG in cell for cell in cells)
    assert [cell for cell in cells if cell.startswith("=")] == []
