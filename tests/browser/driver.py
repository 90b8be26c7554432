"""A real server and a real Chromium, for tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from gnnviz.ui.navigation import GROUPS

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_MS = 60_000
# The app without its warm workers, each of which takes seconds to load torch. Workers then start when they are needed.
UNWARMED = (
    sys.executable,
    "-c",
    "import runpy, gnnviz.ui.server as s; s.warm_up = id; runpy.run_module('gnnviz', run_name='__main__')",
)
expect.set_options(timeout=PATIENCE_MS)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(server, address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        assert server.poll() is None, "the server ended"
        with suppress(OSError), direct.open(address, timeout=1):
            break
        time.sleep(0.1)


@contextmanager
def serving(
    home, command=(sys.executable, "-m", "gnnviz"), cwd=ROOT, stdout=subprocess.DEVNULL, stderr=None, **environment
):
    """Start the app on a store, and yield its process, which has the app's address as ``url``."""
    port = free_port()
    env = os.environ | {"GNNVIZ_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"} | environment
    process = subprocess.Popen([*command, "--port", str(port)], cwd=cwd, env=env, stdout=stdout, stderr=stderr)
    process.port = port
    process.url = f"http://127.0.0.1:{port}/{env.get('STREAMLIT_SERVER_BASE_URL_PATH', '')}".rstrip("/")
    try:
        wait_for(process, f"{process.url}/_stcore/health")
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()


def browser_path():
    """``GNNVIZ_BROWSER``, or a Chromium on PATH. ``None`` leaves it to Playwright's own.

    The headless shell comes first: the full browser builds a window for each tab, which nearly doubles a page's cost.
    """
    found = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome"))
    return os.environ.get("GNNVIZ_BROWSER") or next(filter(None, found), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path(), args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@contextmanager
def workers_held(server):
    with ExitStack() as stack:
        for worker in psutil.Process(server.pid).children():
            worker.suspend()
            stack.callback(worker.resume)
        yield


class Visitor:
    """One tab. ``problems`` gathers console errors, and requests to anywhere but the app."""

    def __init__(self, browser, url, width=1280, height=720, **options):
        self.url, self.problems = url, []
        self.page = browser.new_page(viewport={"width": width, "height": height}, **options)
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("pageerror", lambda error: self.problems.append(error.stack or str(error)))
        self.page.on("console", self._on_console)
        self.page.on("request", self._on_request)

    def _on_console(self, message):
        if message.type == "error":
            self.problems.append(f"{message.text} ({message.location['url']})")

    def _on_request(self, request):
        if not request.url.startswith((self.url, "blob:", "data:")):
            self.problems.append(f"request to {request.url}")

    def open(self, path="/"):
        self.page.goto(self.url + path, wait_until="commit")

    def go(self, title):
        if group := next(group for group, names in GROUPS.items() if title.lower() in names):
            self.page.get_by_test_id("stTopNavSection").filter(has_text=group, visible=True).click()
        self.page.get_by_role("menuitem" if group else "link", name=title, exact=True).filter(visible=True).click()

    def button(self, name):
        return self.page.get_by_role("button", name=name).filter(visible=True).first

    def text(self, words):
        return self.page.get_by_text(words).filter(visible=True).first

    def choose(self, label, option):
        """Pick from the select box with this label."""
        box = self.page.get_by_role("combobox", name=label).filter(visible=True).first
        wanted = self.page.get_by_role("option", name=option).first

        def picked():
            """The list closes whenever the page scrolls, as it may while it is still being drawn."""
            if not wanted.is_visible():
                box.click()
                if box.is_editable():
                    box.fill(option)
            with suppress(PlaywrightTimeout):
                wanted.click(timeout=2000)
                return True

        self.until(picked, f"the option {option}")

    def canvas(self, name):
        """The canvas of this name, once it has been drawn."""
        found = self.page.locator(f'.gv[data-name="{name}"][data-drawn]')
        found.wait_for()
        return found

    def view(self, name, expression):
        """Evaluate JavaScript with ``view`` as the canvas's view, as it is at this moment."""
        return self.canvas(name).evaluate(f"(host) => {{ const view = host.view; return {expression}; }}")

    def shows(self, name, expression, expected=True):
        """Wait for ``view`` to give this. A canvas is redrawn some time after the words and the canvases beside it."""
        with suppress(AssertionError):
            return self.until(lambda: self.view(name, expression) == expected)
        raise AssertionError(f"In '{name}', {expression} is {self.view(name, expression)!r}, not {expected!r}")

    def node_at(self, name, row):
        """Where on the page a node is drawn."""
        box = self.canvas(name).bounding_box()
        x, y = self.view(name, f"[0, 1].map((axis) => view.screen[{2 * row} + axis] * view.surface.scale)")
        return box["x"] + x, box["y"] + y

    def until(self, condition, what="the condition"):
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not (found := condition()):
            assert time.monotonic() < deadline, f"{what} never came"
            self.page.wait_for_timeout(50)
        return found
