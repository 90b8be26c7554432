"""All that a visitor has entered on the Upload page, as one frozen value that is stored under its own hash.

The hash fits in the page's address, so a reload finds the form again. Every change makes another form, so two tabs that
began with one address never reach into each other.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from gnnviz import files
from gnnviz.exceptions import StoreError
from gnnviz.graphs import uploads
from gnnviz.graphs.readers.roles import GUESS, Roles
from gnnviz.graphs.readers.source import Source
from gnnviz.graphs.uploads import Picks, Upload

Way = Literal["dropped", "pasted"]
TARGET_ROLES = ("more_targets", "target_kind", "shown_target")  # those that depend on the target
_NODE_ROLES = ("node_header", "id", "kind", "name", "target", *TARGET_ROLES, "features", "positions")


@dataclass(frozen=True)
class Answer:
    """The reading that was picked when the reader asked a question."""

    label: str
    roles: Roles


@dataclass(frozen=True)
class UploadForm:
    maker: str = ""
    given: dict[Way, Upload] = field(default_factory=dict)  # what was handed over in each way, the latest last
    roles: Roles = GUESS  # only those that were changed
    picks: Picks = ()
    name: str | None = None  # None is the name of the file
    answers: tuple[Answer, ...] = ()  # in the order of their questions. Their roles are among ``roles``

    @property
    def upload(self) -> Upload | None:
        """What is read: the files or the text, whichever came last and is not empty."""
        return next((upload for upload in reversed(self.given.values()) if upload.names), None)

    def giving(self, way: Way, upload: Upload, edges: str = "") -> UploadForm:
        """With other files or text. Roles stay while their tables do. ``edges`` names the file that held the edges."""
        form = replace(self, given={other: one for other, one in self.given.items() if other != way} | {way: upload})
        gone = {name for name, _ in _headings(self.upload) - _headings(form.upload)}
        if self.upload and not gone:
            return form
        if self.upload and edges in self.upload.names and edges not in gone:
            return replace(form.choosing(replace(self.roles, **dict.fromkeys(_NODE_ROLES))), picks=())
        return replace(form.choosing(GUESS), picks=())

    def answering(self, answer: Answer) -> UploadForm:
        form = self.choosing(answer.roles.over(self.roles))
        return form if answer in form.answers else replace(form, answers=(*form.answers, answer))

    def withdrawing(self, answer: Answer) -> UploadForm:
        """Without this answer, so that its question is asked again."""
        return self.choosing(_without(self.roles, answer))

    def choosing(self, roles: Roles) -> UploadForm:
        """With other roles. An answer that they contradict goes, and so do the later ones, which depended on it."""
        kept = tuple(takewhile(lambda answer: answer.roles.over(roles) == roles, self.answers))
        for later in self.answers[len(kept) + 1 :]:
            roles = _without(roles, later)
        return replace(self, roles=roles, answers=kept)

    def sources(self, way: Way) -> Sequence[Source]:
        return uploads.sources(self.given[way]) if way in self.given else ()


def _without(roles: Roles, answer: Answer) -> Roles:
    return replace(roles, **dict.fromkeys(answer.roles.chosen()))


def _headings(upload: Upload | None) -> set[tuple[str, bytes]]:
    """Each file's name and first line. A table that keeps both has the same columns."""
    return {(one.name, one.content.partition(b"\n")[0]) for one in uploads.sources(upload, 4096)} if upload else set()


@cache
def _json() -> TypeAdapter[UploadForm]:
    return TypeAdapter(UploadForm)


def _path(key: str) -> Path:
    return uploads.folder(key) / "form.json"


def store(form: UploadForm) -> str:
    content = _json().dump_json(form)
    key = hashlib.sha256(content).hexdigest()[:24]
    with files.replacing(_path(key), "skip") as file:
        file.write(content)
    return key


def load(key: str) -> UploadForm:
    """This counts as a use of the form and its files, which are then kept for another day."""
    if re.fullmatch(r"[0-9a-f]{24}", key) and uploads.renew(key):
        with files.reading(_path(key)):
            form = _json().validate_json(files.read_bytes(_path(key)))
        if all(uploads.renew(upload.key) for upload in form.given.values()):
            return form
    raise StoreError("What you uploaded has been cleared, as it is after a day without use. Drop or paste it again.")
