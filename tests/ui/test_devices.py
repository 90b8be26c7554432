"""The recipe form on machines with other GPUs, which are made up."""

import pytest

import gnnviz
from gnnviz import hardware
from gnnviz.hardware import Gpu
from gnnviz.runs import Store
from tests.ui.test_forms import labelled

CPU_ONLY = "This machine has an H100, but its PyTorch is built for the CPU alone"


@pytest.fixture
def card(monkeypatch):
    def fit(gpu):
        monkeypatch.setattr(hardware, "gpu", lambda: gpu)
        monkeypatch.setattr(hardware, "gpu_if_known", lambda: gpu)

    return fit


def settings(app):
    app.session_state["recipe-settings"] = True
    return app.run()


def choose_device(app, name):
    labelled(settings(app).selectbox, "Device").set_value(name)
    return settings(app)


def test_a_large_graph_trains_whole_only_on_a_gpu_of_this_machine(visit, card, monkeypatch):
    def batch_size():
        app.session_state.session.last_action = None
        app.button(key="train").click().run()
        return app.session_state.session.run.recipe.flat()["batch_size"]

    monkeypatch.setattr("gnnviz.recipes.sizes.is_large", lambda graph: True)
    card(Gpu("H100", 80 * 2**30))
    app = visit("train")
    assert batch_size() == 0
    whole = app.session_state.session.run
    assert visit("train", run=whole.id).session_state.session.settings == {}
    assert choose_device(app, "cpu").session_state.session.set_aside == whole
    assert batch_size() > 0
    monkeypatch.setenv("GNNVIZ_CLUSTER", "tcp://127.0.0.1:1")
    choose_device(app, "cuda")
    assert batch_size() > 0


def test_a_recipe_that_overflows_the_chosen_gpu_is_refused(visit, card, monkeypatch):
    monkeypatch.setattr("gnnviz.recipes.footprint._SMALLEST_CARD", 0)
    card(Gpu("H100", 1000))
    app = visit("train")
    assert not app.button(key="train").disabled
    assert choose_device(app, "cuda").button(key="train").disabled
    assert "the GPU has" in app.warning[-1].value and not Store().runs()


@pytest.mark.parametrize(("system", "offered"), [("Darwin", True), ("Windows", False)])
def test_the_apple_gpu_is_offered_on_a_mac(visit, monkeypatch, system, offered):
    monkeypatch.setattr("platform.system", lambda: system)
    assert ("Apple GPU" in labelled(settings(visit("train")).selectbox, "Device").options) == offered


def test_the_form_and_the_run_say_why_a_card_is_not_used(visit, card):
    card(Gpu(problem=CPU_ONLY))
    app = settings(visit("train"))
    assert "built for the CPU alone" in app.warning[0].value
    assert not choose_device(app, "cpu").warning
    run = gnnviz.train("karate", epochs=1, device="cpu")
    run.update(device_note=CPU_ONLY)
    assert any("built for the CPU alone" in caption.value for caption in visit("train", run=run.id).caption)
