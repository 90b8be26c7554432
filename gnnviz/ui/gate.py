"""What every request passes first. Beyond this machine it needs a token: the visitors', or the host's."""

from __future__ import annotations

import hashlib
import html
import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from string import Template
from urllib.parse import quote, urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from gnnviz.files import app_folder
from gnnviz.ui import addresses
from gnnviz.ui.streamlit_internals import is_host_allowed, set_server_option

_VISITOR_COOKIE = "gnnviz-visitor"
_COOKIE_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class Tokens:
    visitors: str
    host: str


@cache
def tokens() -> Tokens | None:
    """``None`` where only this machine can connect. ``GNNVIZ_TOKEN`` sets the visitors' token, and always asks for it."""
    chosen = os.environ.get("GNNVIZ_TOKEN", "").strip()
    if addresses.is_loopback(addresses.listening()) and not chosen and not addresses.public_url():
        return None
    return Tokens(chosen or secrets.token_hex(12), secrets.token_hex(24))


def _token_cookie() -> str:
    """Browsers send a cookie to every port of a machine, and another port may be another gnnviz."""
    return f"gnnviz-token-{st.get_option('server.port')}"


def _cookie_path() -> str:
    """Other apps may be served under the same name. Under a base path, they get none of these cookies."""
    base, public = addresses.base_path(), addresses.public_url()
    return base if base and (not public or urlsplit(public).path == f"{base}/") else "/"


def _same(offered: str, token: str) -> bool:
    return secrets.compare_digest(_hashed(offered), _hashed(token))


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def maker_of(cookies: Mapping[str, str]) -> str:
    """A hash of the browser's own secret, so that it can be stored and exported without giving that away."""
    secret = cookies.get(_VISITOR_COOKIE)
    return _hashed(secret)[:16] if secret else ""


def is_host(cookies: Mapping[str, str]) -> bool:
    known = tokens()
    return known is None or _same(cookies.get(_token_cookie(), ""), _hashed(known.host))


def open_up() -> None:
    """Say where the app is. With a token to guard it, it answers under any name that leads to this machine."""
    urls, known = addresses.urls(), tokens()
    if known is None:
        if names := st.get_option("server.allowedHosts"):
            set_server_option("allowedHosts", [*names, addresses.listening()])
        print(f"gnnviz is at {urls[0]}", flush=True)
        return
    set_server_option("allowedHosts", [])
    if origin := addresses.public_origin():  # Streamlit checks a socket's origin too
        set_server_option("corsAllowedOrigins", [origin])
    lines = ["Visitors can stop and delete only what they make. Give them this address:"]
    lines += [f"    {url}?token={quote(known.visitors)}" for url in urls[: max(1, len(urls) - 1)]]
    lines += ["The host can manage everything. Keep this address to yourself:", f"    {urls[-1]}?token={known.host}"]
    print("\n".join(lines), flush=True)


def refusal(request: HTTPConnection) -> str:
    """Why the page that sent this may not have a socket, if it may not. Another site's must not use this one's cookie."""
    origin, host = request.headers.get("origin"), request.headers.get("host")
    if is_host_allowed(host) and (not origin or origin == addresses.public_origin() or urlsplit(origin).netloc == host):
        return ""
    return (
        f"This page is at {origin}, an address that gnnviz doesn't know as its own. If a proxy serves it, set GNNVIZ_URL "
        f"to the address that visitors open, such as {origin}{addresses.base_path()}/, and start gnnviz again."
    )


class Gate:
    """A token comes as ``?token=`` or ``Authorization: token ...``, and after that a browser has it in a cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == f"{addresses.base_path()}/_stcore/health":
            await self._app(scope, receive, send)
            return
        request, answer = HTTPConnection(scope), self._app
        admitted, cookies = _admission(request)
        if scope["type"] == "websocket":
            if not admitted or refusal(request):
                answer = WebSocketClose(1008)
        elif not admitted:
            answer = _asking(request)
        elif "text/html" in request.headers.get("accept", ""):
            if _VISITOR_COOKIE not in request.cookies:
                cookies[_VISITOR_COOKIE] = secrets.token_hex(16)
            if "token" in request.query_params:  # an address that is shared or projected must not hold it
                rest = request.url.remove_query_params("token").query
                answer = RedirectResponse(addresses.relative(scope["path"].rpartition("/")[2], rest), 303)

        async def with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in cookies.items():
                    attributes = f"Max-Age={_COOKIE_SECONDS}; Path={_cookie_path()}; HttpOnly; SameSite=Lax"
                    MutableHeaders(scope=message).append("Set-Cookie", f"{name}={value}; {attributes}")
            await send(message)

        await answer(scope, receive, with_cookies if cookies else send)


def _admission(request: HTTPConnection) -> tuple[bool, dict[str, str]]:
    """Whether the request may pass, and the cookies to set. A host who follows the visitors' link stays the host."""
    if (known := tokens()) is None:
        return True, {}
    offered = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix("token ")
    for token in (known.host, known.visitors):
        if _same(request.cookies.get(_token_cookie(), ""), _hashed(token)):
            return True, {}
        if _same(offered.strip(), token):
            return True, {_token_cookie(): _hashed(token)}
    return False, {}


def _asking(request: HTTPConnection) -> Response:
    """The form passes on the rest of the link, such as its run and graph."""
    kept = (
        f'<input type="hidden" name="{html.escape(name)}" value="{html.escape(value)}">'
        for name, value in request.query_params.multi_items()
        if name != "token"
    )
    page = Template((app_folder() / "assets" / "token.html").read_text(encoding="utf-8"))
    filled = page.substitute(kept="".join(kept), hidden="" if "token" in request.query_params else "hidden")
    return HTMLResponse(filled, 403, {"Cache-Control": "no-store"})
