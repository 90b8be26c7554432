"""The lab's page on awkward graphs, without a browser."""

import re

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import gnnviz
from gnnviz.files import app_folder
from gnnviz.graphs import Dataset, Graph, Target, saved
from gnnviz.ui import canvas

TRIANGLE = [[0, 1, 2], [1, 2, 0]]
AWKWARD = {
    "one node": Dataset("", Graph(["a"], [])),
    "no edges": Dataset("", Graph(list("abc"), [], target=Target.of_labels("t", "xyx"))),
    "only a loop": Dataset("", Graph(list("ab"), [[0], [0]], features=[[np.nan], [np.nan]])),
    "directed": Dataset("", Graph(list("abc"), TRIANGLE, directed=True, target=Target("t", [1, np.nan, 2]))),
    "negative": Dataset("", Graph(list("abc"), TRIANGLE, weights=[1e6, -2, 0])),
    "light": Dataset("", Graph(list("abc"), TRIANGLE, weights=[1e-7, 2e-7, 1e-8])),
    "a set": Dataset("", Graph(list("abcde"), [[0, 2, 3], [1, 3, 4]]), membership=[0, 0, 1, 1, 1]),
}


class Lab:
    """The page, with ``scenes`` holding what it last sent to each canvas."""

    def __init__(self, monkeypatch, **address):
        self.scenes = {}
        monkeypatch.setattr(canvas, "show", lambda scene, name, *_: self.scenes.update({name: scene}))
        monkeypatch.setattr("gnnviz.ui.access.visitor", lambda: "tester")  # an AppTest has no cookies
        self.app = AppTest.from_file(app_folder() / "pages" / "spectrum.py", default_timeout=60)
        self.app.query_params.update(address)
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception and not self.app.error
        assert not re.search(r"\b(nan|inf)\b", self.words)

    def choose(self, key, value):
        self.app.session_state.session.remembered[key] = value
        self.run()

    def values(self, name):
        return self.scenes[name]["fill"]["values"]

    @property
    def words(self):
        return " ".join(part.value for part in [*self.app.caption, *self.app.markdown, *self.app.metric]).replace(
            "\\", ""
        )


@pytest.fixture
def lab(monkeypatch):
    return lambda **address: Lab(monkeypatch, **address)


@pytest.mark.parametrize("name", AWKWARD)
def test_every_section_draws_an_awkward_graph(lab, name):
    page = lab(graph=saved.save(AWKWARD[name], f"lab {name}").name)
    page.choose("spectrum-picture", "Fiedler cut")
    page.choose("spectrum-picture", "Spectral embedding")
    page.choose("spectrum-laplacian", "combinatorial")
    page.choose("spectrum-section", "filters")
    for kind in ("band_pass", "heat", "curve"):
        page.choose("filter-kind", kind)
    page.choose("spectrum-section", "fourier")
    page.choose("spectrum-signal", "feature")
    page.choose("spectrum-section", "propagation")
    page.choose("propagation-loops", False)
    for drawn in ("eigenvector", "matrix-L", "approximated", "rebuilt", "propagated"):
        values = page.values(drawn)
        assert np.isfinite(getattr(values, "array", values)).all()
    assert ("symmetrised" in page.words, "negative" in page.words) == (name == "directed", name == "negative")


def test_a_member_of_a_set_has_its_own_spectrum(lab):
    page = lab(graph=saved.save(AWKWARD["a set"], "lab members").name)
    page.choose("spectrum-member", 1)
    assert page.scenes["eigenvalues"]["series"][0]["y"] == pytest.approx([0, 1, 2])


def test_all_frequencies_rebuild_the_signal(lab):
    page = lab(section="fourier")
    assert "A low-pass model suits" in page.words
    assert page.values("rebuilt") != pytest.approx(page.values("signal"), abs=0.1)
    page.choose("fourier-kept-34", 34)
    assert page.values("rebuilt") == pytest.approx(page.values("signal"), abs=1e-6)


def test_labels_that_alternate_are_said_to_need_more_than_a_low_pass(lab):
    ring = Graph(np.arange(8), [np.arange(8), np.roll(np.arange(8), 1)], target=Target.of_labels("t", "abababab"))
    assert "won't suit" in lab(graph=saved.save(Dataset("", ring), "lab ring").name, section="fourier").words


def test_a_hidden_channel_is_a_signal(lab):
    run = gnnviz.train("karate", epochs=3, device="cpu")
    page = lab(run=run.id, section="fourier")
    page.choose("spectrum-signal", "hidden")
    page.choose("signal-channel", 2)
    assert page.values("signal") == pytest.approx(run.snapshot().embedding(0)[:, 2])


@pytest.mark.parametrize("model", ["gcn", "cheb", "spectral"])
def test_learned_filters_of_a_graph_without_edges(lab, model):
    graph = Graph(np.arange(20), [[0], [0]], features=np.eye(20), target=Target.of_labels("t", "ab" * 10))
    page = lab(run=gnnviz.train(Dataset("loop", graph), model, epochs=2, device="cpu").id, section="learned")
    assert all(np.isfinite(line["y"]).all() for line in page.scenes["learned-gains"]["series"])


def test_an_unknown_section_in_the_address_gives_the_first(lab):
    assert "eigenvalues" in lab(section="<nonsense>").scenes
