"""The canvas's modules, its style and what they show, packed into one HTML file that needs nothing else."""

from __future__ import annotations

import base64
import gzip
import html
import json
import posixpath
import re
from collections.abc import Mapping
from string import Template

from gnnviz.figures.encoding import encode
from gnnviz.files import app_folder

_ASSETS = app_folder() / "assets"
# Those that run, and not the `import("./x.js").Type` of a JSDoc comment.
_IMPORT = re.compile(r'(from |import |await import\()"(\.[\w./-]+\.js)"')


def single_page(title: str, content: Mapping[str, object]) -> bytes:
    """``assets/replay.html``, filled in. Apart from the title, users' text is only ever in the compressed part."""
    styles = (_ASSETS / "canvas" / name for name in ("canvas.css", "replay/replay.css"))
    filled = Template((_ASSETS / "replay.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(title),
        icon=_address("image/svg+xml", (_ASSETS / "icon.svg").read_bytes()),
        style="".join(path.read_text(encoding="utf-8") for path in styles),
        modules=json.dumps({"imports": _modules("replay/replay.js")}),
        packed=base64.b64encode(gzip.compress(_packed(content), 6, mtime=0)).decode(),
    )
    return filled.encode(errors="replace")


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _modules(first: str) -> dict[str, str]:
    """An import map of a module and all that it imports. A data address has no folder, so they go by bare names."""
    found, wanted = {}, [first]
    while wanted:
        if (name := wanted.pop()) not in found:
            source = (_ASSETS / "canvas" / name).read_text(encoding="utf-8")
            for keyword, relative in _IMPORT.findall(source):
                wanted.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), relative)))
                source = source.replace(f'{keyword}"{relative}"', f'{keyword}"{wanted[-1]}"')
            found[name] = _address("text/javascript;charset=utf-8", source.encode())
    return found


def _packed(content: Mapping[str, object]) -> bytes:
    """A line of JSON, and after it the bytes of each ``Fixed`` array, once. Its address is where it starts and ends."""
    arrays, addresses = bytearray(), dict[bytes, str]()

    def publish(array: bytes) -> str:
        if array not in addresses:
            addresses[array] = f"{len(arrays)}-{len(arrays) + len(array)}"
            arrays.extend(array)
        return addresses[array]

    return json.dumps(encode(content, publish), separators=(",", ":")).encode() + b"\n" + arrays
