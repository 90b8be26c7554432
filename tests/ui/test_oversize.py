from streamlit.testing.v1 import AppTest

from gnnviz.ui import text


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
