"""What all visitors share: the worker pool, and the routes for pages, the canvas's code, its arrays and downloads."""

from __future__ import annotations

import hashlib
import importlib
import json
import os
import secrets
import threading
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from threadpoolctl import threadpool_limits

from gnnviz import hardware
from gnnviz.exceptions import GnnvizError
from gnnviz.figures.encoding import encode
from gnnviz.files import app_folder
from gnnviz.graphs.named import load_named
from gnnviz.jobs import Pool
from gnnviz.runs import Store
from gnnviz.runs.cleanup import tidy
from gnnviz.ui import addresses, gate, streamlit_internals
from gnnviz.ui.navigation import PAGES
from gnnviz.ui.state import FIRST_GRAPH
from gnnviz.views.previews import Previews

ASSETS = app_folder() / "assets"
_PUBLISHED_BYTES = 128 * 2**20
_FIRST_PAGE_SECONDS = 4  # how long the workers wait for it
_TIDY_SECONDS = 600
_MOST_OFFERED = 64

_published: OrderedDict[str, bytes] = OrderedDict()
_offered: OrderedDict[str, Callable[[], bytes]] = OrderedDict()
_previews: WeakValueDictionary[str, Previews] = WeakValueDictionary()  # each lives as long as its visitor keeps it
_lock = threading.Lock()
page_drawn = threading.Event()


@cache
def pool() -> Pool:
    return Pool(os.environ.get("GNNVIZ_CLUSTER"))


def publish(content: bytes) -> str:
    """The address, relative to the app's root, at which these bytes can be fetched while they are among the most recent."""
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


def preview(token: str, previews: Previews) -> str:
    """The address, relative to the app's root, at which a browser can ask for these."""
    _previews[token] = previews
    return f"gnnviz/previews/{token}"


class _Asked(BaseModel):
    subject: str
    states: list[dict[str, float]] = Field(max_length=256)


async def _frames(request: Request) -> Response:
    """A line of JSON for each state, as it is worked out. They end early if the page has moved on to another subject."""
    try:
        asked = _Asked.model_validate_json(await request.body())
    except ValidationError:
        return Response(status_code=400)

    def lines() -> Iterator[str]:
        for state in asked.states:
            if (previews := _previews.get(request.path_params["token"])) is None or previews.subject != asked.subject:
                return
            yield json.dumps(encode(previews.scenes(state), publish), separators=(",", ":")) + "\n"

    # Neither compression nor a proxy holds a stream of this type back.
    return StreamingResponse(lines(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


def offer(content: Callable[[], bytes]) -> str:
    """The address, relative to the app's root, at which a file is made and sent, once."""
    with _lock:
        _offered[key := secrets.token_hex(16)] = content
        if len(_offered) > _MOST_OFFERED:  # its tab was closed at once
            _offered.popitem(last=False)
    return f"gnnviz/file/{key}"


def _file(request: Request) -> Response:
    """Not a coroutine, so that Starlette gives it a thread."""
    with _lock:
        content = _offered.pop(request.path_params["key"], None)
    if content is None:
        return Response(status_code=404)
    try:
        return Response(content(), media_type="application/octet-stream", headers={"Cache-Control": "no-store"})
    except GnnvizError as error:
        return PlainTextResponse(str(error), 409)


class _Revalidated(StaticFiles):
    """After an upgrade, a browser must not mix cached modules with new ones."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


@cache
def _index() -> str:
    """Streamlit's page, told where its server is. Opened at /train it would first try /train/_stcore, and log errors."""
    return streamlit_internals.index_page((ASSETS / "start.js").read_text(encoding="utf-8"))


async def _page(request: Request) -> Response:
    return HTMLResponse(_index(), headers={"Cache-Control": "no-cache"})


async def _first_page(request: Request) -> Response:
    """Streamlit knows the first page only as ``/``."""
    return RedirectResponse(addresses.relative("", request.url.query))


async def _with_slash(request: Request) -> Response:
    """Starlette's own redirect names the host that it was asked as, which behind a proxy is not the visitor's."""
    return RedirectResponse(addresses.relative(f"{request.url.path.rpartition('/')[2]}/", request.url.query))


async def _refusal(request: Request) -> Response:
    return PlainTextResponse(gate.refusal(request))


def routes() -> list[BaseRoute]:
    """Call it once Streamlit has read its settings."""
    base = addresses.base_path()
    return [
        *([Route(base, _with_slash)] if base else []),
        Route(f"{base}/", _page),
        Route(f"{base}/graph", _first_page),
        *(Route(f"{base}/{name}", _page) for name in PAGES if name != "graph"),
        Route(f"{base}/gnnviz/refusal", _refusal, methods=["POST"]),
        Route(f"{base}/gnnviz/array/{{key}}", _array),
        Route(f"{base}/gnnviz/previews/{{token}}", _frames, methods=["POST"]),
        Route(f"{base}/gnnviz/file/{{key}}", _file),
        Mount(f"{base}/gnnviz/canvas", _Revalidated(directory=ASSETS / "canvas")),
    ]


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    # What the first page needs is loaded before the first visitor can ask for it.
    for module in ("ui.panels.graph_picker", "ui.panels.run_controls", "ui.boards.host", "views.graph"):
        importlib.import_module(f"gnnviz.{module}")
    load_named(FIRST_GRAPH)
    # Its matrices are small, and BLAS threads that spin after each product would take a core from training.
    threadpool_limits(1)
    closing = threading.Event()
    threading.Thread(target=_housekeeping, args=[closing], daemon=True).start()
    gate.open_up()
    yield
    closing.set()
    pool().close()


def warm_up(closing: threading.Event) -> None:
    """Start the workers, but after the first page, with which they would compete."""
    page_drawn.wait(_FIRST_PAGE_SECONDS)
    if not closing.is_set():
        pool().warm()
        hardware.gpu_if_known()  # begins the search, so that the form has its answer


def _housekeeping(closing: threading.Event) -> None:
    warm_up(closing)
    while not closing.wait(_TIDY_SECONDS):
        tidy(Store())
