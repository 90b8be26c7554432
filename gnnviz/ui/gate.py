"""What every request passes first. Beyond this machine it needs a token: the visitors', or the host's."""

from __future__ import annotations

import hashlib
import ipaddress
import os
import secrets
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote, urlsplit

import psutil
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import config

from gnnviz.files import app_folder

_VISITOR_COOKIE = "gnnviz-visitor"
_COOKIE_SECONDS = 365 * 24 * 3600
_EVERY_INTERFACE = ("", "0.0.0.0", "::")


@dataclass(frozen=True)
class Tokens:
    visitors: str
    host: str


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def _address() -> str:
    return config.get_option("server.address") or ""


@cache
def tokens() -> Tokens | None:
    """``None`` where only this machine can connect. ``GNNVIZ_TOKEN`` sets the visitors' token, and always asks for it."""
    chosen = os.environ.get("GNNVIZ_TOKEN", "").strip()
    if is_loopback(_address()) and not chosen:
        return None
    return Tokens(chosen or secrets.token_hex(12), secrets.token_hex(24))


def _token_cookie() -> str:
    """Browsers send a cookie to every port of a machine, and another port may be another gnnviz."""
    return f"gnnviz-token-{config.get_option('server.port')}"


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
    address, port, known = _address(), config.get_option("server.port"), tokens()
    names = [address]
    if address in _EVERY_INTERFACE:
        found = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
        names = [entry.address for entry in found if entry.family == socket.AF_INET]
        names.sort(key=is_loopback)
    scheme = "https" if config.get_option("server.sslCertFile") else "http"
    urls = [f"{scheme}://{f'[{name}]' if ':' in name else name}:{port}/" for name in names]
    if known is None:
        print(f"gnnviz is at {urls[0]}", flush=True)
        return
    config.set_option("server.allowedHosts", [])
    lines = ["Visitors can stop and delete only what they make. Give them this address:"]
    lines += [f"    {url}?token={quote(known.visitors)}" for url in urls[: max(1, len(urls) - 1)]]
    lines += ["The host can manage everything. Keep this address to yourself:", f"    {urls[-1]}?token={known.host}"]
    print("\n".join(lines), flush=True)


class Gate:
    """A token comes as ``?token=`` or ``Authorization: token ...``, and after that a browser has it in a cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == "/_stcore/health":
            await self._app(scope, receive, send)
            return
        request, answer = HTTPConnection(scope), self._app
        admitted, cookies = _admission(request)
        if scope["type"] == "websocket":
            # Another site's page must not use this browser's cookie.
            origin = request.headers.get("origin")
            if not admitted or (origin and urlsplit(origin).netloc != request.headers.get("host")):
                answer = WebSocketClose(1008)
        elif not admitted:
            answer = _asking(refused="token" in request.query_params)
        elif "text/html" in request.headers.get("accept", ""):
            if _VISITOR_COOKIE not in request.cookies:
                cookies[_VISITOR_COOKIE] = secrets.token_hex(16)
            if "token" in request.query_params:  # an address that is shared or projected must not hold it
                rest = request.url.remove_query_params("token").query
                answer = RedirectResponse(f"/{quote(scope['path'].lstrip('/'))}{'?' * bool(rest)}{rest}", 303)

        async def with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in cookies.items():
                    attributes = f"Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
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


def _asking(*, refused: bool) -> Response:
    page = (app_folder() / "assets" / "token.html").read_text(encoding="utf-8")
    return HTMLResponse(page.replace(" hidden>", ">") if refused else page, 403, {"Cache-Control": "no-store"})
