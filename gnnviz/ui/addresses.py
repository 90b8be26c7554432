"""Where the app is: what it listens on, the path that it is served under, and the address of a proxy before it."""

from __future__ import annotations

import ipaddress
import os
import socket
from contextlib import suppress
from urllib.parse import quote, urlsplit

import psutil
import streamlit as st

from gnnviz.exceptions import GnnvizError

_EVERY_INTERFACE = ("", "0.0.0.0", "::")
_USUAL_PORTS = {"http": 80, "https": 443}


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def listening() -> str:
    return st.get_option("server.address") or ""


def base_path() -> str:
    """``server.baseUrlPath`` as ``/path``, or empty."""
    return f"/{(st.get_option('server.baseUrlPath') or '').strip('/')}".rstrip("/")


def public_url() -> str:
    """``GNNVIZ_URL`` as a browser writes it, with a slash at the end. Empty if it isn't set."""
    if not (given := os.environ.get("GNNVIZ_URL", "").strip()):
        return ""
    with suppress(ValueError):
        parts = urlsplit(given)
        if parts.scheme in _USUAL_PORTS and parts.hostname and not (parts.query or parts.fragment):
            port = "" if parts.port in (None, _USUAL_PORTS[parts.scheme]) else f":{parts.port}"
            name = _bracketed(parts.hostname.encode("idna").decode())
            return f"{parts.scheme}://{name}{port}{quote(parts.path.rstrip('/'), '/%@+,=:')}/"
    raise GnnvizError(
        f"GNNVIZ_URL is '{given}'. Give the address that visitors open, such as https://lab.example/gnn/."
    )


def public_origin() -> str:
    return "{0.scheme}://{0.netloc}".format(urlsplit(url)) if (url := public_url()) else ""


def urls() -> list[str]:
    """The addresses at which the app answers, with this machine's own last."""
    if url := public_url():
        return [url]
    names = [listening()]
    if listening() in _EVERY_INTERFACE:
        found = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
        names = sorted((entry.address for entry in found if entry.family == socket.AF_INET), key=is_loopback)
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return [f"{scheme}://{_bracketed(name)}:{st.get_option('server.port')}{base_path()}/" for name in names]


def _bracketed(name: str) -> str:
    return f"[{name}]" if ":" in name else name


def relative(name: str, query: str) -> str:
    """A relative address, which holds whatever a proxy does to the host and the start of the path."""
    return f"./{quote(name)}{'?' * bool(query)}{query}"
