"""The canvas's modules and styles as text, for the hosts that have no server to fetch them from."""

from __future__ import annotations

import posixpath
import re

from gnnviz.files import app_folder

ASSETS = app_folder() / "assets"
# Those that run, and not the `import("./x.js").Type` of a JSDoc comment.
_IMPORT = re.compile(r'(from |import |await import\()"(\.[\w./-]+\.js)"')
_ANY_SCENE = "import(`../scenes/"


def modules(first: str) -> dict[str, str]:
    """The source of a module and of all that it imports, each after those that it needs. They go by bare names."""
    found: dict[str, str] = {}

    def add(name: str) -> None:
        if name in found:
            return
        source = (ASSETS / "canvas" / name).read_text(encoding="utf-8")
        for keyword, relative in _IMPORT.findall(source):
            add(needed := posixpath.normpath(posixpath.join(posixpath.dirname(name), relative)))
            source = source.replace(f'{keyword}"{relative}"', f'{keyword}"{needed}"')
        for scene in sorted((ASSETS / "canvas" / "scenes").glob("*.js")) if _ANY_SCENE in source else ():
            add(f"scenes/{scene.name}")
        found[name] = source.replace(_ANY_SCENE, "import(`scenes/")

    add(first)
    return found


def styles(*names: str) -> str:
    """The canvas's style with its own colours, and then these."""
    return "".join(
        (ASSETS / "canvas" / name).read_text(encoding="utf-8") for name in ("canvas.css", "theme.css", *names)
    )
