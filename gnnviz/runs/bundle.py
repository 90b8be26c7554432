"""A whole run as one zip file, which opens on another machine. ``docs/exporting.md`` describes the format.

``write`` makes one and ``read`` adds one to a store. ``read`` is ``unpack``, which checks everything and writes nothing,
and then ``add``.
"""

from __future__ import annotations

import hashlib
import io
import json
import re
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import IO, Annotated

import safetensors.numpy
from pydantic import AwareDatetime, BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from gnnviz import files
from gnnviz.exceptions import GraphError, RecipeError, StoreError, UnknownModelError
from gnnviz.graphs import Dataset
from gnnviz.graphs.dataset import dataset_of
from gnnviz.graphs.readers.limits import LIMITS
from gnnviz.recipes import Recipe, check_compatibility
from gnnviz.runs import run as stored
from gnnviz.runs import validation
from gnnviz.runs.run import Run, RunControl, Status
from gnnviz.runs.snapshot import Snapshot
from gnnviz.runs.store import Store
from gnnviz.runs.validation import require
from gnnviz.scoring.metrics import METRIC_NAMES

FORMAT = 1
SUFFIX = ".gnnviz"

_MANIFEST, _GRAPH = "bundle.json", "graph.npz"
_SNAPSHOT = re.compile(r"snapshots/(0|[1-9][0-9]{0,8})\.npz")
_ALWAYS = ("history.jsonl", "split.npz", "snapshots/fixed.npz")
_ONCE_SCORED = ("result.npz", "weights.safetensors")
_TEXT_BYTES = 64 * 2**20  # parsed JSON takes many times its size in memory


class _Manifest(BaseModel):
    format: Annotated[int, Field(ge=1)] = FORMAT
    id: Annotated[str, Field(pattern=r"^[0-9]{8}-[0-9]{6}-[0-9a-f]{8}$")]
    name: str
    created: AwareDatetime
    dataset: str
    recipe: Recipe
    status: Status


@dataclass(frozen=True)
class Bundle:
    """A run in memory, with its dataset."""

    manifest: _Manifest
    dataset: Dataset
    members: dict[str, bytes] = field(repr=False)  # by their paths in a run's folder

    @property
    def fingerprint(self) -> str:
        """A hash that tells one run from another, whatever their ids and names."""
        digest = hashlib.sha256(self.manifest.model_dump_json(exclude={"format", "id", "name"}).encode())
        for path, content in sorted(self.members.items()):
            digest.update(path.encode() + hashlib.sha256(content).digest())
        return digest.hexdigest()

    def spare_id(self, attempt: int = 0) -> str:
        """An id of the same age as the run's own, which is the same wherever it is worked out."""
        return self.manifest.id[:-8] + hashlib.sha256(f"{self.fingerprint}{attempt}".encode()).hexdigest()[:8]


def write(run: Run, file: IO[bytes]) -> None:
    """Write a run as a bundle.

    A run that is still training is written as far as it has got, as a stopped run with an id of its own.
    """
    bundle = _gather(run)
    graph = run.folder.parents[1] / "datasets" / f"{bundle.manifest.dataset}.npz"
    members = {
        _MANIFEST: bundle.manifest.model_dump_json(indent=1).encode(),
        _GRAPH: files.read_bytes(graph),
        **bundle.members,
    }
    if sum(map(len, members.values())) > LIMITS["bytes when unpacked"]:
        raise StoreError(
            f"The run {run.id} is over 1 GB, the limit of a bundle. Copy the folder {files.home()} instead."
        )
    with zipfile.ZipFile(file, "w") as archive:
        for path, content in members.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def _gather(run: Run) -> Bundle:
    status, epochs = replace(run.status, owner=None), run.snapshot_epochs
    if not epochs:
        raise StoreError(f"The run {run.id} has nothing to export, because it has not begun. Let it train first.")
    scored = status.best_epoch is not None
    members = {}
    if not scored:
        with suppress(StoreError):  # only a watched run has a live snapshot, and only until it ends
            live = files.read_bytes(run.folder / "snapshots" / "live.npz")
            members[f"snapshots/{int(_arrays(live)['epoch'])}.npz"] = live
    for path in (f"snapshots/{epoch}.npz" for epoch in epochs):
        with suppress(*([StoreError] if status.active else [])):  # a recording thins its snapshots as it goes
            members[path] = files.read_bytes(run.folder / path)
    # The history is read after the snapshots, so that it reaches them all.
    members |= {path: files.read_bytes(run.folder / path) for path in _ALWAYS}
    members |= {
        path: files.read_bytes(run.folder / path) for path in _ONCE_SCORED if scored and (run.folder / path).exists()
    }
    history = members["history.jsonl"]
    members["history.jsonl"] = history[: history.rfind(b"\n") + 1]
    manifest = _Manifest(
        id=run.id,
        name=run.name,
        created=datetime.fromisoformat(run.header["created"]),
        dataset=run.header["dataset"],
        recipe=run.recipe,
        status=replace(status, state="stopped", epochs=history.count(b"\n")) if status.active else status,
    )
    bundle = Bundle(manifest, run.dataset, members)
    return replace(bundle, manifest=manifest.model_copy(update={"id": bundle.spare_id()})) if status.active else bundle


def read(file: IO[bytes], name: str = "The bundle", *, maker: str = "", group: str = "") -> Run:
    """Add the bundle's run to the store, unless it is there already. ``name`` is what a message calls the file."""
    return add(unpack(file, name), maker=maker, group=group)


def is_bundle(file: IO[bytes]) -> bool:
    """Whether the file claims to be one, damaged or not: the manifest is the first member."""
    return begins_with(file, _MANIFEST)


def begins_with(file: IO[bytes], path: str) -> bool:
    """Whether it is a zip file whose first member has this path."""
    file.seek(0)
    start = file.read(30 + len(path))
    file.seek(0)
    return start.startswith(b"PK\x03\x04") and start.endswith(path.encode())


@contextmanager
def reporting_damage(name: str, subject: str = "the run") -> Iterator[None]:
    """Turn whatever a damaged zip file raises into a ``StoreError`` that names it."""
    remedy = "Copy it again, or export it again."
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise StoreError(f"{name} is damaged or cut short. {remedy}") from error
    except UnknownModelError as error:
        raise UnknownModelError(error.model, name) from error
    except ValidationError as error:
        place = ".".join(str(part) for part in error.errors()[0]["loc"])[:80]
        raise StoreError(f"{name} is damaged: its record of {subject} is invalid at '{place}'. {remedy}") from error
    except (ValueError, GraphError, RecipeError) as error:
        raise StoreError(f"{name} is damaged: {str(error)[:200].rstrip('.')}. {remedy}") from error
    except (LookupError, TypeError, ArithmeticError, safetensors.SafetensorError) as error:
        raise StoreError(f"{name} is damaged: a part of it is missing or malformed. {remedy}") from error


def unpack(file: IO[bytes], name: str = "The bundle") -> Bundle:
    """Read and check the whole of it. The file must be seekable."""
    foreign = StoreError(f"{name} is not a gnnviz bundle. Make one with: gnnviz export RUN --as bundle -o FILE")
    with reporting_damage(name):
        if not is_bundle(file) and not zipfile.is_zipfile(file):
            raise foreign
        with zipfile.ZipFile(file) as archive:
            if _MANIFEST not in archive.namelist():
                raise foreign
            described = json.loads(read_member(archive, _MANIFEST))
            if not isinstance(described, dict) or not isinstance(described.get("format"), int):
                raise foreign
            files.check_version(Path(name), described["format"], FORMAT)
            manifest = _Manifest.model_validate(described)
            # A file manager that packs the folder again adds an entry for the folder of snapshots.
            paths = [path for path in archive.namelist() if path not in (_MANIFEST, "snapshots/")]
            for path in paths:
                known = path in (_GRAPH, *_ALWAYS, *_ONCE_SCORED) or _SNAPSHOT.fullmatch(path)
                require(known, f"it holds {path[:80]!r}, which is no part of a bundle")
            require(len(set(paths)) == len(paths) <= LIMITS["files"], "it holds too many files, or one twice")
            size = sum(member.file_size for member in archive.infolist())
            require(size <= LIMITS["bytes when unpacked"], "it would unpack to over 1 GB")
            members = {path: read_member(archive, path) for path in paths}
        for path in (_GRAPH, *_ALWAYS):
            require(path in members, f"it lacks {path}")
        bundle = Bundle(manifest, checked_dataset(members.pop(_GRAPH), manifest.dataset, name), members)
        _check(bundle)
    return bundle


def read_member(archive: zipfile.ZipFile, path: str) -> bytes:
    """The content of one member of a zip file, within the limits on its size."""
    member = archive.getinfo(path)
    # zipfile unpacks no more than it is asked for, but only with these two methods.
    require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), f"{path} is packed in an unknown way")
    require(member.file_size <= _TEXT_BYTES or ".json" not in path, f"{path} is too large")
    with archive.open(member) as packed:
        return packed.read(member.file_size)


def _arrays(content: bytes) -> files.Arrays:
    """An npz of plain numbers, whose arrays take no more room than the file."""
    from gnnviz.graphs.readers.arrays import read_array

    arrays = {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        require(sum(member.file_size for member in archive.infolist()) <= len(content), "an array is oversized")
        for member in archive.infolist():
            key = member.filename.removesuffix(".npy")
            plain = member.compress_type == zipfile.ZIP_STORED and key != member.filename and key not in arrays
            require(plain, "an array file is not as gnnviz writes it")
            values = read_array("an array file", io.BytesIO(read_member(archive, member.filename)), member.file_size)
            if values is None or values.dtype.kind not in "biuf":
                raise ValueError("an array holds something other than numbers")
            arrays[key] = values
    return arrays


def checked_dataset(content: bytes, digest: str, name: str) -> Dataset:
    """The dataset in the bytes of an ``.npz`` from elsewhere, if it is sound and has this digest."""
    arrays, path = _arrays(content), Path(f"The graph in {name}")
    validation.check_graph(arrays, path)
    dataset = dataset_of(arrays, path)
    require(dataset.digest == digest, "its graph is not the one that the run was trained on")
    return dataset


def _check(bundle: Bundle) -> None:
    dataset, members, recipe, status = bundle.dataset, bundle.members, bundle.manifest.recipe, bundle.manifest.status
    if not recipe.own:
        check_compatibility(dataset, recipe, here=False)
    require(dataset.many or recipe.task.level != "graph", "the task doesn't fit the graph")
    require(not status.active and {status.metric, *status.scores} <= set(METRIC_NAMES), "its status is invalid")
    bundle.manifest.created.astimezone()  # a date at the calendar's edge can't be shown
    *lines, rest = members["history.jsonl"].split(b"\n")
    history = TypeAdapter(list[dict[str, FiniteFloat]]).validate_json(b"[" + b",".join(lines) + b"]", strict=True)
    counted = [row["epoch"] for row in history] == list(range(1, len(lines) + 1))
    require(counted and not rest, "its history skips an epoch")
    validation.check_parts(_arrays(members["split.npz"]), dataset)
    fixed, epochs = _arrays(members["snapshots/fixed.npz"]), []
    weights = None
    if status.best_epoch is not None:
        validation.check_result(_arrays(members["result.npz"]), dataset, recipe)
        weights = None if recipe.own else safetensors.numpy.load(members["weights.safetensors"])
    for found in filter(None, map(_SNAPSHOT.fullmatch, members)):
        snapshot = Snapshot.from_arrays(_arrays(members[found[0]]) | fixed)
        require(snapshot.epoch == int(found[1]) <= len(history), f"{found[0]} is of another epoch")
        validation.check_snapshot(snapshot, dataset, recipe)
        if weights is not None:
            validation.check_weights(weights, snapshot)
        epochs.append(snapshot.epoch)
    require(epochs and status.best_epoch in (None, *epochs), "it lacks a snapshot")


def add(bundle: Bundle, *, maker: str = "", group: str = "") -> Run:
    """Put a bundle's run in the store.

    The run keeps its id, unless a different run has that here. It appears whole or not at all.
    """
    store, manifest = Store(), bundle.manifest
    for attempt in count():
        run = Run(store.root / "runs" / (bundle.spare_id(attempt) if attempt else manifest.id))
        if not run.folder.exists() and _install(bundle, store, run, maker, group):
            break
        with suppress(StoreError):  # one that can't be read is a different one
            if not run.status.active and _gather(run).fingerprint == bundle.fingerprint:
                break
    return run


def _install(bundle: Bundle, store: Store, run: Run, maker: str, group: str) -> bool:
    """False if somebody else has taken the id meanwhile."""
    manifest, draft = bundle.manifest, Run(run.folder.with_name(f".{uuid.uuid4().hex}.part"))
    try:
        for path, content in bundle.members.items():
            with files.replacing(draft.folder / path) as file:
                file.write(content)
        files.write_json(draft.folder / "status.json", asdict(replace(manifest.status, owner=None)))
        files.write_json(draft.folder / "control.json", asdict(RunControl()))
        header: stored.RunHeader = {
            "format": stored.FORMAT,
            "created": manifest.created.isoformat(timespec="seconds"),
            "graph": bundle.dataset.name,
            "dataset": store.keep(bundle.dataset, lasting=True),
            "recipe": manifest.recipe.model_dump(mode="json"),
            "maker": maker,
            "group": group,
        }
        files.write_json(draft.folder / "run.json", header)
        if manifest.name:
            draft.rename(manifest.name)
        with files.writing(run.folder):
            try:
                files.patiently(lambda: draft.folder.rename(run.folder))
            except OSError:
                if run.folder.exists():
                    return False
                raise
        return True
    finally:
        shutil.rmtree(draft.folder, ignore_errors=True)
