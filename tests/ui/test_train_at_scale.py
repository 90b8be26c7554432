from streamlit.testing.v1 import AppTest

from gnnviz.runs import Activity
from gnnviz.ui import text
from gnnviz.ui.boards.status import status_line
from tests.waiting import karate_run


def script(settings):
    import runpy

    from gnnviz.files import app_folder
    from gnnviz.ui import state

    state.session().model, state.session().settings = "gat", settings
    runpy.run_path(str(app_folder() / "pages" / "train.py"))


def test_the_train_page_refuses_what_cannot_fit_and_leaves_the_choices_open(scenes, monkeypatch):
    monkeypatch.setenv("GNNVIZ_MEMORY_GB", "8")
    small, enormous = (
        AppTest.from_function(script, args=({"width": width, "heads": 32, "depth": 4},), default_timeout=60).run()
        for width in (8, 4096)
    )
    assert not small.warning and not small.button(key="train").disabled
    assert text.plain("It would fit with a width of") in enormous.warning[0].value
    assert enormous.button(key="train").disabled
    assert [box.options for box in enormous.selectbox] == [box.options for box in small.selectbox]


def test_the_status_says_how_far_a_long_step_has_got(home):
    run = karate_run()
    run.update(state="running", device_name="CPU")
    run.report(Activity("Training", 0.25))
    assert status_line(run) == f"**GCN** · {text.plain('Training: 25%')} · CPU"
    (run.folder / "history.jsonl").write_text('{"epoch": 1, "loss": 1.0}\n')
    assert status_line(run) == f"**Epoch 1** of 100 · {text.plain('Training: 25%')} · CPU"
    run.report(None)
    assert status_line(run) == "**Epoch 1** of 100 · CPU"
