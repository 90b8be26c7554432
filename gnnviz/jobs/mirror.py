"""Keeping a copy of a run's folder up to date on another machine, by sending only what has changed."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gnnviz import files

Version = tuple[int, int, int]  # a file's inode, time of change and size
# What the trainer writes, each under its first name. The rest of the folder belongs to the machine that made the run.
_TRAINERS = re.compile(r"(?!(run|control|name|status)\.json$)(snapshots/)?\w[\w-]*\.\w+")


@dataclass
class FileChanges:
    """What has happened to a folder's files since they were last sent."""

    versions: dict[str, Version] = field(default_factory=dict)  # of every file now there
    replaced: dict[str, bytes] = field(default_factory=dict)
    appended: dict[str, bytes] = field(default_factory=dict)


def changes(folder: Path, seen: dict[str, Version]) -> FileChanges:
    """The files of a folder that are new or changed since the versions that were ``seen``."""
    found = FileChanges()
    for path in folder.rglob("*.*"):
        name = path.relative_to(folder).as_posix()
        if not _TRAINERS.fullmatch(name):
            continue
        with suppress(FileNotFoundError), files.open_newest(path) as file:
            stat, before = os.fstat(file.fileno()), seen.get(name)
            version = stat.st_ino, stat.st_mtime_ns, stat.st_size
            if before and name.endswith(".jsonl") and before[0] == version[0] and before[2] < version[2]:
                file.seek(before[2])
                found.appended[name] = file.read(version[2] - before[2])
            elif before != version:
                found.replaced[name] = file.read(version[2]) if name.endswith(".jsonl") else file.read()
            found.versions[name] = version
    return found


def apply(folder: Path, found: FileChanges, seen: dict[str, Version]) -> None:
    """Bring the copy of a folder up to date.

    What snapshots share comes before any snapshot, since a viewer may be looking.
    """
    for name in sorted(filter(_TRAINERS.fullmatch, found.replaced), key=lambda name: "fixed" not in name):
        with files.replacing(folder / name, "beside") as file:
            file.write(found.replaced[name])
    for name in filter(_TRAINERS.fullmatch, found.appended):
        files.append(folder / name, found.appended[name])
    for name in filter(_TRAINERS.fullmatch, seen.keys() - found.versions.keys()):
        files.discard(folder / name)
