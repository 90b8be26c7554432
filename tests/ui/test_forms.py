"""What is entered is what is used, though messages come together, twice over, late, or on one another's heels."""

import shutil
import tomllib

import pytest
from streamlit import config
from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx
from streamlit.testing.v1.util import patch_config_options

import gnnviz
from gnnviz.files import app_folder
from gnnviz.graphs import drafts, saved, uploads
from gnnviz.graphs.periods import periods
from gnnviz.graphs.readers.limits import LIMITS
from gnnviz.jobs import Job, Pool
from gnnviz.runs import Store
from gnnviz.ui import access, state
from gnnviz.ui.panels import graph_picker, recipe_form
from tests.graphs.readers.test_edge_roles import table

EDGES = ("calls.csv", b"from,to,minutes\nann,ben,2\nben,cy,5\ncy,di,1\n", "text/csv")
NODES = (
    "people.csv",
    b"id,age,income,height,label\nann,31,7,1.5,x\nben,45,3,1.7,y\ncy,28,9,1.9,x\ndi,50,4,2,y\n",
    "text/csv",
)


def message(app):
    """What the browser would send now. ``app._run`` delivers it."""
    return app._tree.get_widget_states()


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def models():
    return sorted(run.recipe.model.name for run in Store().runs())


def interrupt_once(monkeypatch, module, name):
    """Another message arrives just as this function is next called."""
    function = getattr(module, name)

    def interrupted(*args, **kwargs):
        monkeypatch.setattr(module, name, function)
        context = get_script_run_ctx()
        context.script_requests.request_rerun(RerunData("newer=yes", page_script_hash=context.page_script_hash))
        return function(*args, **kwargs)

    monkeypatch.setattr(module, name, interrupted)


def test_an_edit_that_comes_with_the_press_is_trained(visit):
    app = visit("train")
    app.selectbox(key="model").set_value("gat")
    app.button(key="train").click().run()
    assert models() == ["gat"]


def test_a_press_that_arrives_twice_acts_once_and_one_after_an_edit_acts_again(visit):
    app = visit("train")
    app.button(key="train").click()
    press = message(app)
    app._run(press)
    app._run(press)
    assert models() == ["gcn"]
    app.selectbox(key="model").set_value("gat").run()
    app.button(key="train").click().run()
    assert models() == ["gat", "gcn"]


def test_a_press_outlives_a_draw_that_is_cut_short(visit, monkeypatch):
    app = visit("train")
    interrupt_once(monkeypatch, recipe_form, "model_and_task")
    app.button(key="train").click().run()
    assert models() == ["gcn"]


def test_a_newer_message_stops_no_change_halfway(visit, monkeypatch):
    interrupt_once(monkeypatch, state, "choose_graph")
    app = visit("graph")
    app.selectbox(key="graph-picker").set_value("ring").run()
    assert app.session_state.session.graph == "ring"
    interrupt_once(monkeypatch, Store, "create")
    app.button(key="train").click().run()
    assert [app.session_state.session.run] == Store().runs()


def test_drawing_again_after_an_action_does_not_overrule_a_message_that_came_meanwhile(visit, monkeypatch):
    app = visit("graph")
    interrupt_once(monkeypatch, Store, "create")
    assert "newer" in app.button(key="train").click().run().query_params


def test_a_press_is_dropped_when_its_button_has_gone(visit, monkeypatch):
    app = visit("train")
    with monkeypatch.context() as patch:
        patch.setattr(graph_picker, "current", lambda: None)
        app.button(key="train").click().run()
    assert app.run().button(key="train") and models() == []


def test_a_late_message_does_not_undo_what_the_app_has_set(visit):
    app = visit("train")
    late = message(app)
    app.session_state.session.model = "gat"
    app.run()._run(late)
    assert app.session_state.session.model == "gat"
    assert labelled(app.selectbox, "Model").value == "gat"


@pytest.mark.parametrize(("label", "other"), [("Model", "gcn"), ("Task", "link"), ("Width", 7)])
def test_a_run_is_shown_only_with_the_recipe_that_made_it(visit, scenes, label, other):
    def choose(value):
        app.session_state["recipe-settings"] = True
        labelled([*app.selectbox, *app.number_input], label).set_value(value).run()
        return any("Test accuracy" in part.value for part in app.markdown), "marks" in scenes["graph"]

    run = gnnviz.train("karate", "gat", epochs=2)
    app = visit("train", run=run.id)
    app.session_state["recipe-settings"] = True
    own = labelled([*app.run().selectbox, *app.number_input], label).value
    assert choose(other) == (False, False)
    assert not app.metric and "run" not in app.query_params and len(labelled(app.selectbox, "Run").options) == 1
    assert choose(own) == (True, True)


@pytest.mark.parametrize("page", ["upload", "compare"])
def test_an_uploader_offers_what_the_server_accepts(visit, page, monkeypatch):
    shipped = tomllib.loads((app_folder() / ".streamlit/config.toml").read_text("utf-8"))["server"]["maxUploadSize"]
    gnnviz.train("karate", epochs=1)
    for accepted, offered in ((shipped, LIMITS["bytes"] // 2**20), (50, 49)):
        with patch_config_options({"server.maxUploadSize": accepted}):
            monkeypatch.setattr("streamlit.get_option", config.get_option)  # the patch misses this other name for it
            boxes = visit(page, section="runs").get("file_uploader")
        assert [box.proto.max_upload_size_mb for box in boxes] == [offered]


def reloaded(visit, app, page):
    return visit(page, **app.query_params)


def saved_graph(app):
    app.button(key="save-graph").click().run()
    return saved.load(app.session_state.session.graph)


def test_files_roles_and_name_outlive_a_reload_on_another_page_and_a_file_is_added_to_them(visit):
    app = visit("upload")
    labelled(app.text_input, "Name of the graph").set_value("mine").run()
    app.file_uploader[0].set_value([EDGES]).run()
    labelled(app.selectbox, "Direction").set_value(True).run()
    app = reloaded(visit, reloaded(visit, app, "train"), "upload")
    app.file_uploader[0].set_value([NODES]).run()
    found = saved_graph(app)
    assert (found.name, found.graph.directed, found.graph.num_edges, found.target.name) == ("mine", True, 3, "label")

    labelled(app.selectbox, "Column to predict").set_value("age").run()
    app.file_uploader[0].set_value(None).run()
    assert not app.error and labelled(app.selectbox, "Direction").value is True
    labelled(app.button, "Remove").click().run()
    assert any("example" in caption.value for caption in app.caption)


def test_answers_outlive_a_reload_and_changing_one_asks_the_later_questions_again(visit):
    def readings():
        return [button for button in app.button if button.label == "Use this reading"]

    app, rows = visit("upload"), table(beeId="#60", flowerId="#25", date=["03/04/2020", "05/06/2020"])
    app.file_uploader[0].set_value([("visits.csv", rows.encode(), "text/csv")]).run()
    readings()[0].click().run()
    app = reloaded(visit, app, "upload")
    readings()[1].click().run()
    graph = saved_graph(app).graph
    assert (graph.num_nodes, periods(graph.edge_table).written()) == (85, "2020-03-04 to 2020-05-06")
    next(button for button in app.button if button.label == "Change").click().run()
    readings()[1].click().run()
    assert len(readings()) == 2 and "day or the month" in app.info[0].value


def test_a_column_of_the_edges_has_the_role_that_it_was_last_given(visit):
    app, rows = visit("upload"), b"from,to,a,b\nx,y,1,5\ny,z,2,7\nx,z,1,9\n"
    app.file_uploader[0].set_value([("calls.csv", rows, "text/csv")]).run()
    labelled(app.multiselect, "The edges' features").set_value(["b", "a"]).run()
    labelled(app.selectbox, "Time").set_value("a").run()
    labelled(app.selectbox, "Edge type").set_value("a").run()
    edges = saved_graph(app).graph.edge_table
    assert (edges.feature_names, edges.times, edges.types.names) == (("b",), None, ("1", "2"))


def test_a_name_and_the_files_outlive_pasting(visit):
    app = visit("upload")
    app.file_uploader[0].set_value([EDGES]).run()
    labelled(app.text_input, "Name of the graph").set_value("mine").run()
    app.text_area[0].set_value("from,to\na,b").run()
    labelled(app.selectbox, "Direction").set_value(True).run()
    app.text_area[0].set_value("from,to\na,c").run()
    app = reloaded(visit, app, "upload")
    found = saved_graph(app)
    assert (found.name, found.graph.ids.tolist(), found.graph.directed) == ("mine", ["a", "c"], True)
    assert [box.value for box in app.text_area] == ["from,to\na,c", ""]
    app.button(key="use-dropped").click().run()
    assert labelled(app.selectbox, "Weight").value == "minutes"


def test_two_tabs_and_two_visitors_do_not_cross(visit, home, monkeypatch):
    first = visit("upload")
    first.file_uploader[0].set_value([EDGES, NODES]).run()
    second = reloaded(visit, first, "upload")
    labelled(second.selectbox, "Column to predict").set_value("age").run()
    tabs = [first.run(), reloaded(visit, first, "upload"), reloaded(visit, second, "upload")]
    assert [labelled(tab.selectbox, "Column to predict").value for tab in tabs] == ["label", "label", "age"]
    with monkeypatch.context() as patch:
        patch.setattr(access, "owns", lambda maker: maker != "tester")
        stranger = reloaded(visit, first, "upload")
    assert labelled(stranger.selectbox, "Column to predict").value == "class" and "upload" not in stranger.query_params
    shutil.rmtree(home / "uploads")
    assert "has been cleared" in first.run().toast[0].value and not first.error


def test_a_former_target_is_a_feature_again_whatever_is_changed_while_the_files_are_read(visit, monkeypatch):
    monkeypatch.setattr(uploads, "_SMALL_BYTES", 0)
    app = visit("upload")
    app.file_uploader[0].set_value([EDGES, NODES]).run()
    labelled(app.selectbox, "Column to predict").set_value("income").run()
    with monkeypatch.context() as patch:
        patch.setattr(Pool, "compute", lambda self, request: Job(request))
        labelled(app.selectbox, "Column to predict").set_value("label").run()
        labelled(app.multiselect, "Features").unselect("height").run()
    assert saved_graph(app.run()).graph.feature_names == ("age", "income")


def test_a_generated_graph_comes_from_a_job_and_again_once_it_has_been_tidied(scenes, home, monkeypatch):
    name = "communities:nodes=400"
    monkeypatch.setattr("gnnviz.analysis.coarsening.DRAWN_NODES", 300)
    monkeypatch.setattr(state, "session", state.Session)
    monkeypatch.setattr(graph_picker, "load_named", None)
    assert graph_picker.named(name).digest == gnnviz.load(name).digest
    (stored,) = (home / "datasets").iterdir()
    stored.unlink()
    assert graph_picker.named(name).name == name and stored.exists()


def test_a_question_stays_until_it_is_answered(visit):
    saved.save(gnnviz.load("ring"), "example edges")
    app = visit("upload")
    app.button(key="save-graph").click().run().run()
    app.button(key="confirm-graph").click().run()
    assert saved.load("example edges").graph.num_nodes == 11
    assert "Replace it" not in [button.label for button in app.run().button]


def test_a_drawing_outlives_a_reload_on_another_page_and_no_new_one_has_its_name(visit, scenes, monkeypatch):
    app = visit("draw")
    mine = scenes["editor"]["draft"]
    drafts.arrange(mine, ["0"], gnnviz.load("ring").graph.positions[:1])
    reloaded(visit, reloaded(visit, app, "train"), "draw")
    assert scenes["editor"]["draft"] == mine
    assert [tab.text_input[0].value for tab in (app.run(), visit("draw"))] == ["my drawing", "my drawing 2"]

    drafts.rename(mine, "private")
    monkeypatch.setattr(access, "owns", lambda maker: maker != "tester")
    monkeypatch.setattr(access, "visitor", lambda: "stranger")
    invited, passing = reloaded(visit, app, "draw"), reloaded(visit, app, "draw")
    passing.session_state.session.visit, passing.session_state.session.remembered["draft"] = 2, mine
    assert [tab.run().text_input[0].value for tab in (invited, passing)] == ["private", "my drawing"]
