"""An equation as a tree of MathML, which a browser sets without a library. ``core/mathml.js`` builds its elements."""

from __future__ import annotations

import html
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# A tag, its attributes, and its children or its text.
Tree = tuple[str, dict[str, str], "list[Tree] | str"]


def mathml(latex: str) -> Tree:
    """LaTeX that can't be read is shown as it was typed. The converter knows ``aligned`` only as ``split``."""
    try:
        return _tree(convert_to_element(latex.replace("{aligned}", "{split}"), display="block"))
    except Exception:  # the converter has no one family of errors
        return "math", {}, [("mtext", {}, latex)]


def _tree(element: Element) -> Tree:
    return element.tag, dict(element.attrib), list(map(_tree, element)) or html.unescape(element.text or "")
