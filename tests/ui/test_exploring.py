"""Every page on a graph that has too many nodes to draw. The limits are lowered, so that a small one counts."""

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import gnnviz
from gnnviz.analysis import grouping
from gnnviz.graphs import builtin
from gnnviz.runs import budget
from gnnviz.ui import state
from gnnviz.ui.panels import graph_picker

GRAPH = "communities:nodes=400"


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(grouping, "DRAWN_NODES", 300)
    monkeypatch.setattr(grouping, "GROUPS", 16)
    monkeypatch.setattr("gnnviz.ui.panels.exploring.NEAREST_NODES", 40)


@pytest.fixture(scope="module")
def run():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(budget, "SNAPSHOT_BYTES", 250_000)
        return gnnviz.train(GRAPH, "gat", epochs=2, device="cpu")


def script(page, run, selection, remembered, epoch):
    import runpy

    from gnnviz.files import app_folder
    from gnnviz.ui import state

    state.open_run(run)
    state.session().selection, state.session().remembered = selection, remembered
    state.session().epoch = epoch
    runpy.run_path(str(app_folder() / "pages" / f"{page}.py"))


def visit(page, run, selection=(), remembered=None, epoch=None):
    app = AppTest.from_function(
        script, args=(page, run, tuple(selection), remembered or {}, epoch), default_timeout=60
    ).run()
    assert [error.stack_trace for error in app.exception] == [] and not app.error
    said = " ".join(element.value for element in [*app.caption, *app.markdown])
    assert "nan" not in said.split()
    return said


def names(scene):
    return set(scene["names"].array)


@pytest.mark.parametrize(("page", "canvas"), [("graph", "graph"), ("spectrum", "eigenvector")])
def test_the_overview_gives_way_to_the_selections_neighbourhood(scenes, run, page, canvas):
    graph = run.dataset.graph
    visit(page, run)
    assert len(names(scenes[canvas])) == 16 and "Overview: a disc is about 25 nodes" in scenes[canvas]["note"]
    visit(page, run, ["7"])
    assert {"7", *graph.ids[graph.neighbours(np.array([7]))]} <= names(scenes[canvas])
    assert "nearest of 400 nodes" in scenes[canvas]["note"]


@pytest.mark.parametrize(
    ("section", "canvas"), [("fourier", "rebuilt"), ("filters", "before"), ("propagation", "propagated")]
)
def test_the_labs_sliders_work_on_a_neighbourhood_and_say_so(scenes, run, section, canvas):
    said = visit("spectrum", run, ["7"], {"spectrum-section": section})
    assert f"the {len(names(scenes[canvas]))} nodes nearest to 7" in said
    assert "mean frequency" not in said  # a part is no ground for a verdict on the whole


def test_two_runs_are_compared_on_the_overview(scenes, run):
    other = gnnviz.train(GRAPH, "mlp", epochs=1, device="cpu")
    visit("compare", run, remembered={"compare-section": "pair", "compare-pair": (run.id, other.id)})
    assert "Overview" in scenes["disputed"]["note"]


def test_a_layer_measured_by_a_job_is_as_it_is_measured_at_once(scenes, monkeypatch):
    run, gains = gnnviz.train("karate", "gat", epochs=1, device="cpu"), []
    for limit in (1000, 0):
        monkeypatch.setattr("gnnviz.ui.panels.spectrum.learned._INSTANT_ENTRIES", limit)
        visit("spectrum", run, remembered={"spectrum-section": "learned"})
        gains.append(scenes.pop("learned-bands")["fill"]["values"])
    np.testing.assert_allclose(*gains, rtol=1e-5)
    assert np.isfinite(gains[0]).any()


def test_a_generated_graph_comes_from_a_job_and_again_once_it_has_been_tidied(scenes, home, monkeypatch):
    monkeypatch.setattr(state, "session", state.Session)
    monkeypatch.setattr(graph_picker, "load_named", None)
    assert graph_picker.named(GRAPH).digest == builtin.parse(GRAPH).dataset().digest
    (stored,) = (home / "datasets").iterdir()
    stored.unlink()
    assert graph_picker.named(GRAPH).name == GRAPH and stored.exists()
