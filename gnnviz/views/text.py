"""Users' words inside Markdown."""

from __future__ import annotations

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into icons, emoji, signs and links even when escaped, unless something invisible parts them.
_SHORTCUTS = re.compile(r":(?=[\w+/-]+:)|-(?=[->])|<(?=[-=])|[>~](?==)|@(?=[\w-]+\.)|https?(?=://)|www(?=\.)", re.I)


def plain(words: object) -> str:
    """The words as Markdown that shows them as they are, on one line."""
    return _PUNCTUATION.sub(r"\\\g<0>", _SHORTCUTS.sub("\\g<0>\u2060", " ".join(str(words).split())))
