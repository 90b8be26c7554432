"""What all visitors share: the worker pool, and the routes for pages, the canvas's code and its large arrays."""

from __future__ import annotations

import hashlib
import importlib
import os
import threading
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from streamlit.file_util import get_static_dir
from threadpoolctl import threadpool_limits

from gnnviz.files import app_folder
from gnnviz.graphs.named import load_named
from gnnviz.jobs import Pool
from gnnviz.runs import Store
from gnnviz.runs.tidying import tidy
from gnnviz.ui import gate
from gnnviz.ui.navigation import PAGES
from gnnviz.ui.state import FIRST_GRAPH

ASSETS = app_folder() / "assets"
_PUBLISHED_BYTES = 128 * 2**20
# Workers warm up a little after the server starts, so that they don't compete with the first page.
WARM_AFTER_SECONDS = 4
_TIDY_SECONDS = 600

_published: OrderedDict[str, bytes] = OrderedDict()
_lock = threading.Lock()


@cache
def pool() -> Pool:
    return Pool(os.environ.get("GNNVIZ_CLUSTER"))


def publish(content: bytes) -> str:
    """The address, relative to a page, at which these bytes can be fetched while they are among the most recent."""
    key = hashlib.sha256(content).hexdigest()[:32]
    with _lock:
        _published[key] = content
        _published.move_to_end(key)
        while len(_published) > 16 and sum(map(len, _published.values())) > _PUBLISHED_BYTES:
            _published.popitem(last=False)
    return f"gnnviz/array/{key}"


async def _array(request: Request) -> Response:
    content = _published.get(request.path_params["key"])
    if content is None:
        return Response(status_code=404)
    return Response(content, media_type="application/octet-stream", headers={"Cache-Control": "private, max-age=86400"})


class _Revalidated(StaticFiles):
    """After an upgrade, a browser must not mix cached modules with new ones."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


@cache
def _index() -> str:
    """Streamlit's page, told where its server is. Opened at /train it would first try /train/_stcore, and log errors."""
    page = (Path(get_static_dir()) / "index.html").read_text(encoding="utf-8")
    return page.replace("<head>", "<head><script>window.__streamlit = {BACKEND_BASE_URL: location.origin}</script>", 1)


async def _page(request: Request) -> Response:
    return HTMLResponse(_index(), headers={"Cache-Control": "no-cache"})


async def _first_page(request: Request) -> Response:
    """Streamlit knows the first page only as ``/``."""
    return RedirectResponse(f"/?{request.url.query}")


ROUTES = [
    Route("/graph", _first_page),
    *(Route(f"/{name}", _page) for name in PAGES if name != "graph"),
    Route("/gnnviz/array/{key}", _array),
    Mount("/gnnviz/canvas", _Revalidated(directory=ASSETS / "canvas")),
]


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    # What the first page needs is loaded before the first visitor can ask for it.
    for panel in ("graph_picker", "graph_view", "graph_facts", "recipe_form", "run_controls"):
        importlib.import_module(f"gnnviz.ui.panels.{panel}")
    load_named(FIRST_GRAPH)
    # Its matrices are small, and BLAS threads that spin after each product would take a core from training.
    threadpool_limits(1)
    closing = threading.Event()
    threading.Thread(target=_housekeeping, args=[closing], daemon=True).start()
    gate.open_up()
    yield
    closing.set()
    pool().close()


def _housekeeping(closing: threading.Event) -> None:
    if not closing.wait(WARM_AFTER_SECONDS):
        pool().warm()
    while not closing.wait(_TIDY_SECONDS):
        tidy(Store())
