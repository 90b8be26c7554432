"""The notebook's widget, driven by the messages that a browser sends. tests/browser/test_notebook.py has a real one."""

import numpy as np
import pytest

import gnnviz
from gnnviz import notebook
from gnnviz.notebook.widget import _OFFERED


@pytest.fixture(scope="module")
def run():
    return gnnviz.train("karate", "gat", epochs=8, baselines=False)


def nodes(widget):
    waiting = [*widget._board["toolbar"], *widget._board["body"]]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.get("children", [])


def words(widget):
    return " ".join(span for node in nodes(widget) for span in node.get("spans", ()))


def hear(widget, name, **message):
    widget._hear({"name": name, "number": 1, **message}, [])


@pytest.mark.parametrize("view", sorted(set(_OFFERED) - {"embeddings"}))
def test_every_view_sends_its_figures_and_no_markup(run, view):
    widget = gnnviz.show(run, view)
    assert widget.figures
    assert set(widget.figures) <= {node["name"] for node in nodes(widget) if node["type"] == "canvas"}
    assert not {"$", "\\", "*", "["} & set(words(widget))


def test_clicks_reach_python_and_python_reaches_the_cell(run):
    widget, heard = gnnviz.show(run, "attention"), []
    widget.observe(lambda change: heard.append(change["new"]), "selection")
    identity = widget._built.canvases["attention"].scene["identity"]
    hear(widget, "attention", event={"selection": [33], "identity": identity})
    hear(widget, "timeline", event={"epoch": 0, "playing": False})
    assert (heard, widget.options["epoch"]) == ([["33"]], 0)
    widget.selection = [5]
    assert (widget.selection, widget.options["selection"]) == (["5"], ("5",))


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda run: gnnviz.show(run, "atention"), "no view called 'atention'.*attention"),
        (lambda run: gnnviz.show(run, "attention", epoch="late"), "'epoch' can't be 'late'"),
        (lambda run: gnnviz.show(run, "attention", haed=1), "'haed' can't be 1.*head"),
        (lambda run: gnnviz.show("karate", "attention"), "run"),
        (lambda run: gnnviz.show(run).save("a.pdf"), "Name an .svg or a .png"),
        (lambda run: gnnviz.show(run).save("a.svg", "curve"), "no figure 'curve'.*loss"),
        (lambda run: gnnviz.train("karate", watch=True), "this is no notebook"),
    ],
)
def test_a_mistake_is_named(run, act, message):
    with pytest.raises(gnnviz.GnnvizError, match=message):
        act(run)


def test_a_browser_writes_only_the_files_that_python_asked_for(run, tmp_path):
    widget = gnnviz.show(run)
    widget.save(tmp_path / "loss.svg", "loss")
    for number, content in ((3, b"unasked"), (0, b"<svg/>"), (0, b"again")):
        widget._hear({"saved": number}, [content])
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"loss.svg": b"<svg/>"}


def test_without_anywidget_a_run_is_text_that_says_what_to_install(run, monkeypatch):
    monkeypatch.setattr(notebook, "in_notebook", lambda: True)
    monkeypatch.setattr(notebook, "find_spec", lambda name: None)
    assert run._repr_mimebundle_() == {"text/plain": f"{run!r}\n{notebook._LACKING}"}


def test_errors_and_explanations_are_tables_by_the_users_ids(run):
    cases, graph = gnnviz.errors(run, "test").cases, run.dataset.graph
    assert (cases["true"] == cases["predicted"]).mean() == pytest.approx(run.test)
    why = gnnviz.explain(run, 16)
    assert why.edges["mask"].is_monotonic_decreasing
    assert set(why.edges.query("target == '16'")["source"]) == {"5", "6"}
    assert np.allclose(why.outcomes.loc["everything"], run.snapshot().output[graph.index["16"]], atol=2e-3)


def test_a_sweep_is_a_table_of_runs_that_open():
    report = gnnviz.sweep("karate", "depth", [1, 2], model="gcn", seeds=2, epochs=5)
    runs = [gnnviz.open_run(one) for one in report.runs["run"]]
    assert [(one.recipe.model.depth, one.recipe.training.seed) for one in runs] == [(1, 0), (1, 1), (2, 0), (2, 1)]
    assert report.table["validation_mean"].tolist() == pytest.approx(report.runs.groupby("name")["validation"].mean())
    assert report.run.id in set(report.runs["run"])


def test_the_best_is_the_finalist_that_validates_best_and_alone_shows_its_test_score(monkeypatch):
    monkeypatch.setattr("gnnviz.studies.best.MOST_TRIALS", 2)
    report = gnnviz.best("karate", 1, models=["gcn", "mlp"], epochs=5, depth=2)
    finals = report.table.query("final")
    winner = finals.loc[finals["validation_mean"].idxmax()]
    assert report.run.id in winner["runs"]
    assert report.table["test_mean"].dropna().index.tolist() == [winner.name]
