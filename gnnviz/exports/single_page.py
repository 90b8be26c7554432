"""The canvas's modules, its style and what they show, packed into one HTML file that needs nothing else."""

from __future__ import annotations

import base64
import gzip
import html
import json
from collections.abc import Mapping
from string import Template
from typing import Literal

from gnnviz.exports.modules import ASSETS, modules, styles
from gnnviz.figures.encoding import encode

_STYLES = {"replay": (), "lecture": ("slides/scale.css", "slides/slide.css")}


def single_page(kind: Literal["replay", "lecture"], title: str, content: Mapping[str, object]) -> bytes:
    """``assets/<kind>.html``, filled in. Apart from the title, users' text is only ever in the compressed part."""
    first = f"{kind}/{kind}.js"
    imports = {name: _address("text/javascript;charset=utf-8", text.encode()) for name, text in modules(first).items()}
    shared = {"title": html.escape(title), "icon": _address("image/svg+xml", (ASSETS / "icon.svg").read_bytes())}
    body, page = (Template((ASSETS / f"{name}.html").read_text(encoding="utf-8")) for name in (kind, "single-page"))
    filled = page.substitute(
        shared,
        body=body.substitute(shared),
        first=first,
        style=styles(*_STYLES[kind], f"{kind}/{kind}.css"),
        modules=json.dumps({"imports": imports}),
        packed=base64.b64encode(gzip.compress(_packed(content), 6, mtime=0)).decode(),
    )
    return filled.encode(errors="replace")


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _packed(content: Mapping[str, object]) -> bytes:
    """A line of JSON, and after it the bytes of each ``Fixed`` array, once. Its address is where it starts and ends."""
    arrays, addresses = bytearray(), dict[bytes, str]()

    def publish(array: bytes) -> str:
        if array not in addresses:
            addresses[array] = f"{len(arrays)}-{len(arrays) + len(array)}"
            arrays.extend(array)
        return addresses[array]

    return json.dumps(encode(content, publish), separators=(",", ":")).encode() + b"\n" + arrays
