"""The type of one line in a dataset's import report. ``notes`` has each kind of line."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Literal, ParamSpec, get_args

P = ParamSpec("P")

# What was done; a reading that was chosen for the user, and may be wrong; what makes scores meaningless.
NoteLevel = Literal["info", "guess", "warning"]


class Note(str):
    """Something that was merged, dropped or guessed on import. As a string, it is the line that people read.

    Programs go by its ``code``, ``level`` and ``arguments``, and never by its words.
    """

    code: str
    level: NoteLevel
    arguments: Mapping[str, Any]  # plain JSON
    message: str  # without the word that marks a warning

    def __new__(cls, code: str, level: NoteLevel, arguments: Mapping[str, Any], message: str) -> Note:
        sound = isinstance(code, str) and isinstance(arguments, Mapping) and isinstance(message, str)
        if not sound or level not in get_args(NoteLevel):
            raise ValueError("a note is malformed")
        self = super().__new__(cls, f"Warning: {message[:1].lower()}{message[1:]}" if level == "warning" else message)
        self.code, self.level, self.arguments, self.message = code, level, arguments, message
        return self

    def __getnewargs__(self) -> tuple[str, NoteLevel, Mapping[str, Any], str]:  # type: ignore[override]
        return self.code, self.level, self.arguments, self.message

    def to_json(self) -> dict[str, Any]:
        """The note as keywords for ``Note``. Its message goes along, so that any release can show it."""
        return dict(vars(self))


def note(level: NoteLevel) -> Callable[[Callable[P, str]], Callable[P, Note]]:
    """Turn a function that words a note into one that makes it. The function's name is the note's code."""

    def decorate(wording: Callable[P, str]) -> Callable[P, Note]:
        @wraps(wording)
        def make(*args: P.args, **kwargs: P.kwargs) -> Note:
            given = inspect.signature(wording).bind(*args, **kwargs).arguments
            arguments = json.loads(json.dumps(given, default=lambda number: number.item()))
            return Note(wording.__name__, level, arguments, wording(*args, **kwargs))

        return make

    return decorate
