"""What the reader asks where two readings are plausible and give different graphs."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from gnnviz.exceptions import GraphError
from gnnviz.graphs.readers.roles import Roles

_VALUE_FLAGS = {
    "edge_source": "--from",
    "edge_target": "--to",
    "id": "--id",
    "target": "--target",
    "join_on": "--join-on",
}
_SWITCHES = {"two_kinds": ("--one-kind", "--two-kinds"), "day_first": ("--month-first", "--day-first")}
_KEYWORDS = {"edge_source": "from_", "edge_target": "to"}


@dataclass(frozen=True)
class Reading:
    """One answer to a question: the ``roles`` to add to the user's own."""

    label: str
    roles: Roles

    @property
    def flags(self) -> str:
        """The answer on the command line."""
        return " ".join(
            _SWITCHES[role][value] if role in _SWITCHES else f"{_VALUE_FLAGS[role]} {_quoted(value)}"
            for role, value in self.roles.chosen().items()
        )

    @property
    def keywords(self) -> str:
        """The answer in ``gnnviz.load``."""
        return ", ".join(f"{_KEYWORDS.get(role, role)}={value!r}" for role, value in self.roles.chosen().items())


class Question(GraphError):
    """Raised in place of a graph that may be the wrong one. The ``readings`` come likeliest first."""

    def __init__(self, question: str, readings: Sequence[Reading]) -> None:
        self.question, self.readings = question, tuple(readings)
        answers = ", or ".join(f"{reading.flags} for {reading.label}" for reading in readings)
        super().__init__(f"{question} Give {answers} (in Python, such as {readings[0].keywords}).")

    def __reduce__(self) -> tuple[type[Question], tuple[str, tuple[Reading, ...]]]:
        return Question, (self.question, self.readings)


def _quoted(value: str) -> str:
    """Double quotes work in every shell, on Windows too."""
    return value if shlex.quote(value) == value else f'"{value}"'
