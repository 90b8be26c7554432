"""The app under a base path, behind a proxy that rewrites the Host header."""

import json
import re
import subprocess
import zipfile

import pytest
from playwright.sync_api import expect

from gnnviz.exceptions import GnnvizError
from gnnviz.ui import addresses
from tests.browser.driver import UNWARMED, Visitor, serving
from tests.browser.proxy import proxying


@pytest.mark.parametrize(
    ("given", "origin", "url"),
    [
        ("https://Lab.example:443/gnn", "https://lab.example", "https://lab.example/gnn/"),
        ("http://[::1]:8080", "http://[::1]:8080", "http://[::1]:8080/"),
    ],
)
def test_the_public_address_is_written_as_a_browser_writes_it(monkeypatch, given, origin, url):
    monkeypatch.setenv("GNNVIZ_URL", given)
    assert (addresses.public_origin(), addresses.urls()) == (origin, [url])


@pytest.mark.parametrize("given", ["lab.example", "https://", "http://lab:port/", "http://lab/?token=1"])
def test_a_public_address_that_is_none_is_refused_in_words(monkeypatch, given):
    monkeypatch.setenv("GNNVIZ_URL", given)
    with pytest.raises(GnnvizError, match="Give the address that visitors open"):
        addresses.public_url()


@pytest.mark.browser
def test_a_link_leads_through_the_token_form_to_pictures_and_files(browser, home):
    with proxying() as proxy, proxying() as unknown:
        root = f"{proxy.url}/lab/gnn"
        with serving(
            home, UNWARMED, stdout=subprocess.PIPE, STREAMLIT_SERVER_BASE_URL_PATH="lab/gnn", GNNVIZ_URL=root
        ) as server:
            proxy.target = unknown.target = server.port
            printed = "".join(server.stdout.readline().decode() for _ in range(2))
            (token,) = re.findall(rf"{root}/\?token=(\w+)", printed)
            tab = Visitor(browser, root)
            page, link = tab.page, "?graph=grid%3Arows%3D40&node=3&node=5&note=%22%3E%3Cb%3E"

            asked = []
            page.on("request", lambda request: asked.append(request.url))
            tab.open(link)
            page.get_by_label("Access token").fill(token)
            assert len(tab.problems) == 1 and "403" in tab.problems.pop()
            page.keyboard.press("Enter")
            assert tab.view("graph", "[...view.scene.selection]") == [3, 5]
            assert page.url == f"{root}/{link}"
            assert any(url.startswith(f"{root}/gnnviz/array/") for url in asked)
            assert {cookie["path"] for cookie in page.context.cookies() if "gnnviz" in cookie["name"]} == {"/lab/gnn"}

            tab.open("/decks")
            tab.button("Start from the tour").click()
            for caption in ("Typed just now", "And again"):
                page.get_by_label("Caption of slide 1", exact=True).fill(caption)
                with page.expect_download() as download:
                    tab.button("Export").click()
                deck = json.loads(zipfile.ZipFile(download.value.path()).read("deck.json"))
                assert deck["slides"][0]["caption"] == caption
            tab.go("Graph")  # whose address now lacks the slash
            assert tab.canvas("graph").evaluate("(host) => getComputedStyle(host).borderRadius") == "10px"
            assert tab.problems == []

            page.goto(f"{unknown.url}/lab/gnn/train")
            expect(page.locator("dialog")).to_contain_text(
                f"GNNVIZ_URL to the address that visitors open, such as {unknown.url}/lab/gnn/"
            )
            assert page.locator(".gv").count() == 0
            page.close()
