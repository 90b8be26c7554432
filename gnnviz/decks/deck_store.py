"""Own decks in the store: ``decks/<id>.json``."""

from __future__ import annotations

import re
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from gnnviz import files
from gnnviz.decks.deck import Deck
from gnnviz.decks.own_deck import OwnDeck, OwnSlide
from gnnviz.decks.saved_view import SavedView
from gnnviz.exceptions import StoreError
from gnnviz.runs import Run, Store

_DECK_ID = re.compile(r"[0-9a-f]{10}")


@dataclass(frozen=True)
class Listed:
    id: str
    deck: OwnDeck | None  # None if it can't be read
    fault: str = ""

    @property
    def maker(self) -> str:
        return self.deck.maker if self.deck else ""


def path_of(deck_id: str) -> Path:
    return files.home() / "decks" / f"{deck_id}.json"


def _path(deck_id: str) -> Path:
    """Of a deck that exists."""
    path = path_of(deck_id)
    if not _DECK_ID.fullmatch(deck_id) or not path.exists():
        raise StoreError(
            f"There is no deck '{deck_id[:40]}'. It may have been deleted, or made under another GNNVIZ_HOME."
        )
    return path


def _write(path: Path, deck: OwnDeck) -> None:
    files.write_json(path, deck.model_dump(mode="json"))


def _lock(path: Path) -> FileLock:
    return FileLock(path.with_name("decks.lock"))


def create(deck: OwnDeck) -> str:
    """Returns its id."""
    deck_id = secrets.token_hex(5)
    _write(path_of(deck_id), deck)
    return deck_id


def load(deck_id: str) -> OwnDeck:
    path = _path(deck_id)
    return OwnDeck.from_data(files.read_json(path), path)


def presented(deck_id: str) -> Deck:
    """The deck as it is shown."""
    own = load(deck_id)
    return own.model_copy(update={"slides": tuple(map(_at_kept_epoch, own.slides))}).deck


def _at_kept_epoch(slide: OwnSlide) -> OwnSlide:
    """A run thins its snapshots as it trains, so the epoch of a view that was saved meanwhile may have gone."""
    if not (view := slide.view) or not view.run or (wanted := view.shared.epoch) is None or lack(view):
        return slide
    epoch = min(Store().open(view.run).snapshot_epochs, key=lambda kept: abs(kept - wanted), default=wanted)
    return slide.model_copy(update={"view": view.model_copy(update={"options": view.options | {"epoch": epoch}})})


def change(deck_id: str, edit: Callable[[OwnDeck], OwnDeck]) -> OwnDeck:
    """The edit is made to the deck as it is now, so that no edit from another tab is lost."""
    path = _path(deck_id)
    with files.writing(path), _lock(path):
        _write(path, deck := edit(load(deck_id)))
    return deck


def delete(deck_id: str) -> None:
    """Its runs stay."""
    path = _path(deck_id)
    with files.writing(path), _lock(path):
        files.delete(path)


def listed() -> list[Listed]:
    """Every deck, the one changed last first. One that is damaged is listed as such, so that it can be deleted."""
    found = []
    for path in (files.home() / "decks").glob("*.json"):
        if _DECK_ID.fullmatch(path.stem):
            with suppress(FileNotFoundError):
                found.append((path.stat().st_mtime_ns, _listed(path.stem)))
    return [one for _, one in sorted(found, key=lambda entry: entry[0], reverse=True)]


def _listed(deck_id: str) -> Listed:
    try:
        return Listed(deck_id, load(deck_id))
    except StoreError as error:
        return Listed(deck_id, None, str(error))


def warnings(ids: Collection[str]) -> list[str]:
    """A sentence for each deck that shows any of these runs or studies, for whoever is about to delete them."""
    decks, wanted = [one.deck for one in listed() if one.deck], set(ids)
    counts = [sum(not wanted.isdisjoint([*view.runs, view.study]) for view in deck.views) for deck in decks]
    return [
        f"{count} slide{'s' * (count != 1)} of the deck '{deck.title}' will have nothing to show. "
        "Export the deck first to keep a copy."
        for deck, count in zip(decks, counts, strict=True)
        if count
    ]


def lack(view: SavedView) -> str:
    """What the store no longer has of a view, as a sentence. Empty if it has everything."""
    root = files.home()
    if not all(Run(root / "runs" / run).exists for run in view.runs):
        what = "A run" if len(view.runs) > 1 else "The run"
    elif view.study and not (root / "studies" / view.study / "study.json").exists():
        what = "The study"
    elif not (root / "datasets" / f"{view.dataset}.npz").exists():
        what = "The graph"
    else:
        return ""
    return f"{what} that this slide shows has been deleted ({view.about}). Add the view again, or remove the slide."
