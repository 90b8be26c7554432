"""A server that asks for a token, as it does beyond loopback, with a host and two visitors."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from gnnviz.graphs import drafts, saved
from gnnviz.runs import Store
from gnnviz.ui import addresses, gate
from tests.browser.driver import UNWARMED, Visitor, serving

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    home = tmp_path_factory.mktemp("class")
    with (
        pytest.MonkeyPatch.context() as patch,
        serving(home, UNWARMED, stdout=subprocess.PIPE, GNNVIZ_TOKEN="room 4") as server,
    ):
        patch.setenv("GNNVIZ_HOME", str(home))
        printed = "".join(server.stdout.readline().decode() for _ in range(4))
        server.visitors, server.host = re.findall(rf"{server.url}(/\?token=\S+)", printed)
        yield server


@pytest.fixture
def enter(browser, guarded):
    """Each call is another person's browser."""
    people = []

    def entering(link, path):
        people.append(Visitor(browser, guarded.url))
        people[-1].open(f"{path}{'&' if '?' in path else '?'}{link.removeprefix('/?')}")
        return people[-1]

    yield entering
    for person in people:
        person.page.close()
        assert person.problems == []


@pytest.mark.parametrize(
    ("address", "needed"),
    [("127.0.0.1", False), ("localhost", False), ("::1", False), ("0.0.0.0", True), ("", True), ("lab", True)],
)
def test_a_token_is_needed_beyond_loopback(monkeypatch, address, needed):
    monkeypatch.delenv("GNNVIZ_TOKEN", raising=False)
    monkeypatch.setattr(addresses, "listening", lambda: address)
    assert (gate.tokens.__wrapped__() is not None) == needed


def test_an_address_with_a_port_is_refused_in_words():
    done = subprocess.run([sys.executable, "-m", "gnnviz", "--address", "127.0.0.1:80"], capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: Can't listen on '127.0.0.1:80'")


def test_pages_downloads_and_the_socket_need_the_token(browser, guarded, enter):
    inside = enter(guarded.visitors, "/draw")
    inside.button("Download").click()
    with inside.page.expect_download() as download:
        inside.button("GraphML").click()
    assert "token" not in inside.page.url and "<graphml" in download.value.path().read_text()

    outside = Visitor(browser, guarded.url).page
    paths = [
        "/",
        "/train",
        "/gnnviz/canvas/scenes/graph.js",
        "/gnnviz/file/0",
        "/media/0",
        "/_stcore/metrics",
        "/?token=wrong",
    ]
    for path in paths:
        assert outside.request.get(guarded.url + path).status == 403
    assert outside.request.get(guarded.url, headers={"Authorization": "token room 4"}).status == 200
    outside.context.clear_cookies()
    outside.goto(f"{guarded.url}/train")
    connect = """(url) => new Promise((done) => {
        const socket = new WebSocket(url, "streamlit");
        socket.onopen = () => done("open");
        socket.onerror = () => done("refused");
    })"""
    assert outside.evaluate(connect, f"{guarded.url.replace('http', 'ws')}/_stcore/stream") == "refused"
    for typed, then in (("room 5", "That is not the token"), (" room 4 ", "Open an earlier run|Train")):
        outside.get_by_label("Access token").fill(typed)
        outside.keyboard.press("Enter")
        expect(outside.get_by_text(re.compile(then)).first).to_be_visible()
    assert outside.url == f"{guarded.url}/train"
    outside.close()


def test_a_visitor_steers_only_their_own_run_and_the_host_any(guarded, enter):
    owner = enter(guarded.visitors, "/train")
    owner.choose("Speed", "2 epochs/s")
    owner.button("Train").click()
    owner.button("Pause").click()
    owner.text("Paused at epoch").wait_for()
    run = Store().runs()[0]
    other = enter(guarded.visitors, f"/train?run={run.id}")
    other.text("Paused at epoch").wait_for()
    other.choose("Speed", "Full speed")
    expect(other.page.get_by_role("button", name=re.compile("Resume|Step|Stop"))).to_have_count(0)
    enter(guarded.host, f"/train?run={run.id}").button("Stop").click()
    for person in (owner, other):
        person.text("(stopped)").wait_for()
    assert run.control.pace == 2


def test_drawings_and_saved_graphs_belong_to_their_makers(guarded, enter):
    def draft_of(person):
        return drafts.load(person.until(lambda: re.search(r"draft=(\w+)", person.page.url), "a draft")[1])

    owner = enter(guarded.visitors, "/draw")
    owner.button("Save").click()
    owner.text("Saved as").wait_for()
    original, maker = draft_of(owner), saved.maker_of(drafts.UNNAMED)

    other = enter(guarded.visitors, f"/draw?draft={original.id}")
    other.text("you are editing a copy").wait_for()
    other.until(lambda: draft_of(other).id != original.id, "the copy's address")
    assert draft_of(other).dataset.digest == original.dataset.digest
    other.button("Save").click()
    other.text("Someone else has saved").wait_for()
    assert saved.maker_of(drafts.UNNAMED) == maker == original.maker != draft_of(other).maker

    for person, may in ((other, False), (owner, True), (enter(guarded.host, "/draw"), True)):
        person.go("Upload")
        person.page.get_by_role("tab", name="Saved graphs").click()
        person.button("Download").wait_for()
        person.text(drafts.UNNAMED).wait_for()
        expect(person.page.get_by_role("button", name="Delete")).to_have_count(int(may))
