"""A recipe that can't fit is refused before anything is made, with its estimate and something that does fit."""

import io
import re

import pytest

import gnnviz
from gnnviz.exceptions import GnnvizError, RecipeError
from gnnviz.inspection.checkpoint import Checkpoint
from gnnviz.memory import GB
from gnnviz.recipes import MODELS, incompatibility, make_recipe
from gnnviz.recipes.footprint import peak_bytes
from gnnviz.runs import Store, bundle
from tests.samples import TASK_VARIANTS, sample


@pytest.fixture(autouse=True)
def eight_gigabytes(monkeypatch):
    monkeypatch.setenv("GNNVIZ_MEMORY_GB", "8")


@pytest.fixture(scope="module")
def large():
    return gnnviz.load("large")


@pytest.mark.parametrize("model", MODELS)
def test_the_defaults_fit_a_large_graph(large, model):
    for task in ("node", "link", "infomax", "walk"):
        assert incompatibility(large, make_recipe(large, model, **TASK_VARIANTS[task])) is None


def test_an_enormous_width_is_refused_and_each_alternative_fits(large, home):
    settings = {"width": 4096, "batch_size": 0, "samples": 0, "depth": 8}
    with pytest.raises(RecipeError, match=r"take about [\d,]+ GB of memory, and there is only 8.0 GB") as refusal:
        gnnviz.train(large, "gat", **settings)
    assert Store().runs() == []
    width = int(re.search(r"a width of (\d+) \([\d.]+ GB\)", str(refusal.value))[1])
    assert incompatibility(large, make_recipe(large, "gat", **settings | {"width": width})) is None
    assert peak_bytes(large, make_recipe(large, "gat", **settings | {"width": 2 * width})) > 6 * GB


def test_mini_batches_are_offered_first_where_they_are_enough(large):
    settings = {"aggregator": "lstm", "width": 128, "batch_size": 0, "samples": 0}
    assert "fit with a batch size of 512 and 5 neighbours" in incompatibility(
        large, make_recipe(large, "sage", **settings)
    )
    assert incompatibility(large, make_recipe(large, "sage", **settings | {"batch_size": 512, "samples": 5})) is None


def test_a_full_eigenbasis_is_refused(large):
    reason = incompatibility(large, make_recipe(large, "spectral", basis=20_000))
    assert re.search(r"20,000 eigenvectors of 100,000 nodes .* \d+ GB .* basis of 360 or fewer, or ChebNet", reason)
    assert incompatibility(large, make_recipe(large, "spectral", basis=360)) is None
    assert incompatibility(sample(), make_recipe(sample(), "spectral", basis=20_000)) is None  # there are only 60


def test_a_run_from_a_larger_machine_opens_but_is_not_rebuilt(monkeypatch, home):
    bundle.write(gnnviz.train("karate", epochs=1), file := io.BytesIO())
    monkeypatch.setenv("GNNVIZ_MEMORY_GB", "0.1")
    run = bundle.read(io.BytesIO(file.getvalue()), "run.gnnviz")
    assert len(gnnviz.predict(run)) == 34
    with pytest.raises(GnnvizError, match=r"only 0\.1 GB\. Open the run on a larger machine"):
        Checkpoint(run)


def test_when_nothing_fits_it_says_so(monkeypatch):
    monkeypatch.setenv("GNNVIZ_MEMORY_GB", "0.1")
    assert "No one change makes it fit" in incompatibility(sample(), make_recipe(sample()))


@pytest.mark.parametrize("value", ["lots", "0", "-1", "nan", "inf"])
def test_a_memory_limit_that_is_no_size_is_named(monkeypatch, value):
    monkeypatch.setenv("GNNVIZ_MEMORY_GB", value)
    with pytest.raises(GnnvizError, match=f"GNNVIZ_MEMORY_GB can't be '{value}'"):
        gnnviz.train("karate")
