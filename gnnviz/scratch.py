"""A temporary folder for what can be worked out again, such as layouts, where the store can't be written."""

from __future__ import annotations

import atexit
import errno
import os
import shutil
import tempfile
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

_VARIABLE = "GNNVIZ_SCRATCH"


@cache
def _name() -> str:
    """A process shares its parent's folder. The first of them removes it at its end."""
    if inherited := os.environ.get(_VARIABLE):
        return inherited
    atexit.register(clear)
    return f"gnnviz-{uuid.uuid4().hex}"


def _folder() -> Path:
    return Path(tempfile.gettempdir(), _name())


def clear() -> None:
    with suppress(OSError):  # there may be no temporary folder at all
        shutil.rmtree(_folder(), ignore_errors=True)


def child_environment() -> dict[str, str]:
    """The environment of a process that must find the same folder."""
    return os.environ | {_VARIABLE: _name()}


@cache
def _read_only(folder: Path) -> bool:
    """Found by trying, since ``os.access`` ignores the permissions of Windows. A full disk doesn't count."""
    nearest = next((one for one in (folder, *folder.parents) if os.path.isdir(one)), folder)  # noqa: PTH112
    probe = nearest / f".{uuid.uuid4().hex}.part"
    try:
        probe.touch()
    except OSError as error:
        return error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
    with suppress(OSError):
        probe.unlink()
    return False


def usable(path: Path) -> Path:
    """A path in the store if the file is there or can be written there, and otherwise its stand-in."""
    if not _read_only(path.parent) or os.path.exists(path):  # noqa: PTH110
        return path
    try:
        _folder().mkdir(mode=0o700, exist_ok=True)
    except OSError:
        return path
    return _folder() / path.parent.name / path.name
