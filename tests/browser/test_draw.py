from pathlib import Path
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

from gnnviz.graphs import drafts
from gnnviz.graphs.readers import Source, read_sources
from gnnviz.runs import Store
from tests.browser.driver import Visitor

pytestmark = pytest.mark.browser


class Hand:
    """A visitor at the editor. Places are in pixels from the canvas's top left."""

    def __init__(self, visitor, *, blank=True):
        self.visitor, self.page = visitor, visitor.page
        visitor.open("/draw")
        visitor.canvas("editor")
        if blank:
            visitor.button("New").click()
            visitor.shows("editor", "view.model.nodes.size", 0)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        self.box = visitor.canvas("editor").bounding_box()

    def at(self, place):
        return self.box["x"] + place[0], self.box["y"] + place[1]

    def click(self, *places):
        for place in places:
            self.page.mouse.click(*self.at(place))

    def drag(self, start, end):
        self.page.mouse.move(*self.at(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(end), steps=2)
        self.page.mouse.up()

    def type(self, label, words, then="Enter"):
        box = self.page.get_by_role("textbox", name=label, exact=True)
        box.fill(words)
        box.press(then)

    def parameter(self, name):
        return parse_qs(urlparse(self.page.url).query).get(name, [None])[0]

    def graph(self):
        """The drawing as the server has it on disk, once every edit has arrived."""
        expect(self.visitor.canvas("editor")).to_have_attribute("data-waiting", "0")
        return drafts.load(self.visitor.view("editor", "view.scene.draft")).dataset.graph


def test_draw_two_triangles_paint_two_nodes_and_train(visitor):
    hand = Hand(visitor)
    places = [(120, 150), (120, 400), (330, 280), (560, 280), (770, 150), (770, 400)]
    hand.click(*places)
    for a, b in [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)]:
        hand.drag(places[a], places[b])
    visitor.text("2 zero eigenvalues: one for each component. The next is 1.5.").wait_for()
    hand.drag(places[2], places[3])
    visitor.text("1 zero eigenvalue: one for each component. The next is 0.205.").wait_for()
    visitor.button("Train").click()
    visitor.text("Paint at least two nodes").wait_for()
    for name, place in (("A", places[0]), ("B", places[5])):
        visitor.button(f"Paint {name}").click()
        hand.click(place)
    visitor.button("Train").click()
    visitor.text("nothing held out").wait_for()
    run = Store().open(visitor.until(lambda: hand.parameter("run")))
    assert run.dataset.target.known.sum() == 2
    assert run.snapshot().output.argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 1]


def test_no_edit_is_lost_to_fast_clicks_or_a_reload(visitor):
    hand = Hand(visitor)
    visitor.until(lambda: hand.parameter("draft") == visitor.view("editor", "view.scene.draft"))
    hand.click(*((60 + 80 * (count % 10), 100 + 80 * (count // 10)) for count in range(30)))
    # As if the connection had dropped: these two are certain not to have arrived before the reload.
    visitor.view("editor", "void (view.outbox.emit = () => {})")
    hand.click((60, 420), (140, 420))
    visitor.page.reload()
    assert hand.graph().ids.tolist() == [str(number) for number in range(1, 33)]
    for name in ("Undo", "Undo", "Undo", "Redo"):
        visitor.button(name).click()
    assert hand.graph().num_nodes == 30


def test_move_select_delete_rename_weigh_and_tidy(visitor):
    hand = Hand(visitor)
    a, b, c, d = (100, 150), (400, 150), (100, 400), (250, 400)
    hand.click(a, c, d)
    hand.drag(a, b)  # ends on empty space, and so makes a node
    hand.drag(c, a)
    hand.click((250, 150))
    hand.type("Weight", "2.5")
    hand.click(a)
    hand.type("Name", "<b>ann</b>")
    hand.type("New feature", "age")
    hand.type("age", "31")
    hand.type("Name", "4")
    visitor.text("Another node is already called '4'").wait_for()
    visitor.button("Directed").click()
    visitor.button("Move and select").click()
    hand.drag((50, 350), (300, 450))
    visitor.page.keyboard.press("Delete")
    hand.drag(b, (100, 300))
    graph = hand.graph()
    assert (graph.ids.tolist(), graph.directed, graph.features.tolist()) == (["<b>ann</b>", "4"], True, [[31], [0]])
    assert (graph.edges.tolist(), graph.weights.tolist()) == ([[0], [1]], [2.5])
    assert graph.positions[1, 0] == pytest.approx(graph.positions[0, 0])
    assert graph.positions[1, 1] < graph.positions[0, 1]
    visitor.button("Erase").click()
    hand.drag((50, 225), (160, 225))
    assert (hand.graph().num_nodes, hand.graph().num_edges) == (2, 0)
    visitor.page.keyboard.press("Control+z")
    assert hand.graph().digest == graph.digest
    visitor.button("Tidy").click()
    visitor.until(lambda: hand.graph().digest != graph.digest)
    assert hand.graph().positions[1, 1] == pytest.approx(hand.graph().positions[0, 1])


def test_the_tables_edit_a_copy_of_a_loaded_graph_which_downloads(visitor):
    hand = Hand(visitor, blank=False)
    visitor.button("Start from").click()
    visitor.button("Edit a copy").click()
    visitor.shows("editor", "view.model.nodes.size", 34)
    visitor.button("Tables of").click()
    hand.type("Add a node", "coach")
    hand.type("New edge from", "coach", then="Tab")
    visitor.page.keyboard.type("rookie\n")
    hand.type("Weight of coach to rookie", "3")
    visitor.page.get_by_role("textbox", name="Name of rookie").focus()
    for words in ("cub", "crew"):
        visitor.page.keyboard.type(words)
        visitor.page.keyboard.press("Tab")
    graph = hand.graph()
    assert (graph.num_nodes, graph.num_edges, graph.weights[-1]) == (36, 79, 3)
    assert (graph.ids[graph.edges[:, -1]].tolist(), graph.target.labels()[-1]) == (["coach", "cub"], "crew")
    visitor.button("Download").click()
    with visitor.page.expect_download() as download:
        visitor.button("GraphML").click()
    file = Source(download.value.suggested_filename, Path(download.value.path()).read_bytes())
    assert (file.name, read_sources([file]).graph.digest) == ("my karate.graphml", graph.digest)


def test_a_finger_adds_and_connects_nodes(browser, server):
    hand = Hand(Visitor(browser, server.url, has_touch=True))
    start, end = hand.at((200, 200)), hand.at((500, 300))
    hand.page.touchscreen.tap(*start)
    hand.page.touchscreen.tap(*end)
    screen = hand.page.context.new_cdp_session(hand.page)
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})
    hand.visitor.until(lambda: hand.visitor.view("editor", "view.model.edges.size"))
    assert (hand.graph().num_nodes, hand.graph().edges.tolist()) == (2, [[0], [1]])
    hand.page.close()


def test_a_drawing_is_deleted_only_once_that_is_confirmed(visitor):
    hand = Hand(visitor)
    hand.click((200, 200))
    assert hand.graph().num_nodes == 1
    draft = hand.parameter("draft")
    visitor.button("Start from").click()
    visitor.button("Delete this drawing").click()
    visitor.text("will be gone for good").wait_for()
    assert draft in [listed.id for listed in drafts.recent()]
    visitor.button("Delete it").click()
    visitor.until(lambda: hand.parameter("draft") != draft, "a new drawing")
    assert draft not in [listed.id for listed in drafts.recent()]


def test_a_drag_survives_the_editor_being_mounted_anew(visitor):
    hand, page = Hand(visitor), visitor.page
    hand.click((120, 150), (330, 280))
    assert hand.graph().num_nodes == 2
    page.evaluate("""async () => {
      const real = await gnnvizModules["component.js"];
      const render = (component) => {
        if (component.data.name === "editor") window.mountAnew = () => {
          real.unmount(component.parentElement);
          component.parentElement.querySelector(".gv").remove();
          return real.render(component);
        };
        return real.render(component);
      };
      gnnvizModules["component.js"] = Promise.resolve({ ...real, render });
    }""")
    hand.click((560, 280))
    assert hand.graph().num_nodes == 3
    page.mouse.move(*hand.at((120, 150)))
    page.mouse.down()
    page.evaluate("mountAnew()")
    page.mouse.move(*hand.at((330, 280)), steps=2)
    page.mouse.up()
    assert hand.graph().num_edges == 1
