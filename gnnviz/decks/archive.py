"""An own deck as one zip file, with the graphs, runs and studies that its slides need. ``docs/presenting.md`` has the format.

``read`` checks the whole file before it adds anything to the store.
"""

from __future__ import annotations

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from gnnviz import files, studies
from gnnviz.decks import deck_store
from gnnviz.decks.own_deck import OwnDeck
from gnnviz.exceptions import StoreError
from gnnviz.graphs import Dataset
from gnnviz.graphs.readers.limits import LIMITS
from gnnviz.runs import Store, bundle
from gnnviz.runs.validation import require
from gnnviz.studies.study import Owned

SUFFIX = ".gnnviz-deck"

_SLIDES = "deck.json"


class _Study(BaseModel):
    """Its question and its scores. Its runs stay behind, as its figures don't need them."""

    dataset: str
    plan: studies.AnyPlan
    progress: studies.StudyProgress


@dataclass(frozen=True)
class _Contents:
    deck: OwnDeck
    datasets: dict[str, Dataset]
    runs: dict[str, bundle.Bundle]
    studies: dict[str, _Study]


def _lone_graphs(deck: OwnDeck) -> list[str]:
    """A run's bundle holds its graph."""
    return sorted({view.dataset for view in deck.views} - {view.dataset for view in deck.views if view.runs})


def _graph_path(digest: str) -> Path:
    return files.home() / "datasets" / f"{digest}.npz"


def refusal(deck: OwnDeck) -> str:
    """Why the deck can't be exported whole. Empty if it can."""
    numbers = [str(place) for place, slide in enumerate(deck.slides, 1) if slide.view and deck_store.lack(slide.view)]
    if len(numbers) == 1:
        return f"What slide {numbers[0]} shows has been deleted. Remove the slide to export the deck."
    if numbers:
        return f"What slides {', '.join(numbers)} show has been deleted. Remove them to export the deck."
    store = Store()
    runs = [store.open(run_id) for run_id in deck.runs]
    if unbegun := [run.id for run in runs if not run.snapshot_epochs]:
        return f"The run {unbegun[0]} has not begun. Let it train, or remove the slides that show it."
    size = sum(files.size(run.folder) for run in runs)
    with suppress(StoreError, OSError):  # a damaged run says so on its slides, and when it is written
        graphs = [*(run.dataset_path for run in runs), *map(_graph_path, _lone_graphs(deck))]
        size += sum(path.stat().st_size for path in graphs)
    if size > 0.99 * LIMITS["bytes when unpacked"]:  # the rest is for the slides and the zip's own records
        return "This deck's graphs and runs are over 1 GB, the limit of a file. Split it into two decks."
    return ""


def write(deck: OwnDeck, file: IO[bytes]) -> None:
    if reason := refusal(deck):
        raise StoreError(reason)
    store = Store()
    with zipfile.ZipFile(file, "w") as archive:

        def put(path: str, content: bytes | str, method: int = zipfile.ZIP_DEFLATED) -> None:
            archive.writestr(zipfile.ZipInfo(path), content, method, compresslevel=1)

        put(_SLIDES, deck.model_dump_json(indent=1, exclude={"maker"}))
        for digest in _lone_graphs(deck):
            with files.reading(path := _graph_path(digest)):
                content = path.read_bytes()
            put(f"graphs/{digest}.npz", content)
        for run_id in deck.runs:
            bundle.write(store.open(run_id), packed := io.BytesIO())
            put(f"runs/{run_id}{bundle.SUFFIX}", packed.getvalue(), zipfile.ZIP_STORED)
        for study_id in deck.studies:
            study = studies.open_study(store, study_id)
            kept = _Study(dataset=study.header["dataset"], plan=study.plan, progress=_at_rest(study.progress))  # type: ignore[arg-type]
            put(f"studies/{study_id}.json", kept.model_dump_json())


def _at_rest(progress: studies.StudyProgress) -> studies.StudyProgress:
    state = "stopped" if progress.state == "running" else progress.state
    return progress.model_copy(update={"state": state, "owner": None})


def read(file: IO[bytes], name: str = "The file", *, maker: str = "", owned: Owned | None = None) -> str:
    """Add the file's deck to the store, as a new one, with whatever the store lacks for it. Returns its id.

    Its studies are the maker's own, as ``studies.find`` takes that.
    """
    contents, store = _unpack(file, name), Store()
    for dataset in contents.datasets.values():
        store.keep(dataset)
    ids = {old: bundle.add(packed, maker=maker).id for old, packed in contents.runs.items()}
    for old, kept in contents.studies.items():
        dataset = contents.datasets[kept.dataset]
        if not (study := studies.find(store, dataset, kept.plan, maker=maker, owned=owned)).exists:
            studies.create(store, dataset, kept.plan, maker=maker).record(_at_rest(kept.progress))
        ids[old] = study.id
    slides = [
        slide.model_copy(update={"view": slide.view and slide.view.renamed(ids)}) for slide in contents.deck.slides
    ]
    return deck_store.create(OwnDeck(title=contents.deck.title, maker=maker, slides=tuple(slides)))


def _unpack(file: IO[bytes], name: str) -> _Contents:
    foreign = StoreError(f"{name} is not a gnnviz deck. Make one with Export, on the Decks page.")
    if bundle.is_bundle(file):
        raise StoreError(f"{name} is a run's bundle, not a deck. Open it on the Compare page.")
    with bundle.reporting_damage(name, "the deck"):
        if not (claimed := bundle.begins_with(file, _SLIDES)) and not zipfile.is_zipfile(file):
            raise foreign
        with zipfile.ZipFile(file) as archive:
            if _SLIDES not in archive.namelist():
                # In one that is cut short, zipfile finds the end of a bundle inside it.
                raise zipfile.BadZipFile if claimed else foreign
            size = sum(member.file_size for member in archive.infolist())
            require(size <= LIMITS["bytes when unpacked"], "it would unpack to over 1 GB")

            def part(path: str) -> bytes:
                require(path in archive.namelist(), f"it lacks {path}")
                return bundle.read_member(archive, path)

            deck = OwnDeck.from_data(json.loads(part(_SLIDES)), Path(name))
            datasets = {key: bundle.checked_dataset(part(f"graphs/{key}.npz"), key, name) for key in _lone_graphs(deck)}
            runs, room = {}, LIMITS["bytes when unpacked"]
            for run in deck.runs:
                runs[run] = bundle.unpack(io.BytesIO(part(f"runs/{run}{bundle.SUFFIX}")), f"A run in {name}")
                room -= sum(map(len, runs[run].members.values()))
                require(room >= 0, "it would unpack to over 1 GB")
            kept = {study: _Study.model_validate_json(part(f"studies/{study}.json")) for study in deck.studies}
        datasets |= {packed.dataset.digest: packed.dataset for packed in runs.values()}
        needed = {view.dataset for view in deck.views} | {study.dataset for study in kept.values()}
        require(needed <= set(datasets), "it lacks a graph that a slide shows")
    return _Contents(deck, datasets, runs, kept)
