"""What the visitors of a shared server are called: ``visitors.json`` in the store, by their mark as a maker."""

from __future__ import annotations

import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from gnnviz import files
from gnnviz.exceptions import StoreError
from gnnviz.settings import Settings

FORMAT = 1
LONGEST_NAME = 24

# The app's own words for people. A name that held one could pass for somebody else.
_RESERVED = re.compile(r"\b(host|visitor)\b|^you$", re.I)
_lock = threading.Lock()


class Person(Settings):
    name: str = ""
    host: bool = False  # at their last visit


class Roster(Settings):
    format: int = FORMAT
    people: dict[str, Person] = Field(default_factory=dict)

    def person(self, maker: str) -> Person:
        """What has no maker came from the command line or the API, which only the host has."""
        return self.people.get(maker) or Person(host=not maker)

    def called(self, maker: str) -> str:
        """As others see them."""
        person = self.person(maker)
        if person.host:
            return f"{person.name} (host)" if person.name else "Host"
        return person.name or f"Visitor {maker[:4]}"


def _path() -> Path:
    return files.home() / "visitors.json"


def _stored() -> Roster:
    if not (path := _path()).exists():
        return Roster()
    content = files.read_json(path)
    with files.reading(path):
        files.check_version(path, content["format"], FORMAT)
        return Roster.model_validate(content)


def load() -> Roster:
    """Empty if the file can't be read, since lists can do without names. ``change`` then says what is wrong."""
    with suppress(StoreError):
        return _stored()
    return Roster()


def change(maker: str, **changes: Any) -> None:
    """Set a visitor's ``name``, or whether they are the ``host``."""
    with _lock:
        roster = _stored()
        if "name" in changes:
            changes["name"] = _free_name(changes["name"], maker, roster)
        people = roster.people | {maker: roster.person(maker).model_copy(update=changes)}
        files.write_json(_path(), Roster(people=people).model_dump())


def _free_name(typed: str, maker: str, roster: Roster) -> str:
    name = "".join(filter(str.isprintable, " ".join(typed.split())))[:LONGEST_NAME].strip()
    taken = {person.name.casefold() for other, person in roster.people.items() if other != maker}
    if name and (name.casefold() in taken or _RESERVED.search(name)):
        raise StoreError(f"The name '{name}' could be taken for somebody else's. Choose another.")
    return name
