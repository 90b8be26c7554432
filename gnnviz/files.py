"""Where gnnviz keeps things, and how it writes them so that a reader never sees half a file.

On Windows a file that any program has open can't be replaced or deleted, and one that is being replaced can't be opened.
So the store's files are read, written and deleted only through this module, which allows for that.
"""

from __future__ import annotations

import json
import os
import sys
import time
import uuid
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count, pairwise
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

import numpy as np
from platformdirs import user_data_path

from gnnviz.exceptions import StoreError

Arrays = dict[str, np.ndarray]
T = TypeVar("T")
# What a write does if the file stays open elsewhere: raise, leave the file as it is, or go beside it (see ``newest``).
IfOpen = Literal["raise", "skip", "beside"]

# How long an open file is waited for: before an error, and where there is another way on.
PATIENT_SECONDS, BRIEF_SECONDS = 3.0, 0.3


def home() -> Path:
    """The folder of runs, graphs and caches: ``GNNVIZ_HOME``, or the platform's user data folder."""
    chosen = os.environ.get("GNNVIZ_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("gnnviz", appauthor=False)


def app_folder() -> Path:
    """The folder of ``app.py``, ``pages`` and ``assets``: the checkout, or their copy inside an installed wheel."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a full disk or a read-only folder in words."""
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Can't write {path}: {error.strerror}. Free some space, or set GNNVIZ_HOME to a writable folder."
        ) from error


def patiently(action: Callable[[], T], seconds: float | None = None) -> T:
    """Try again while the action is refused, as it is for the moment that a reader or a virus scanner has its file."""
    deadline = time.monotonic() + (PATIENT_SECONDS if seconds is None else seconds)
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.005)
    return action()


def _generations(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_name(f"{path.name}.{number}") for number in count(1))


def newest(path: Path) -> Path:
    """Where a file's content is: in itself or, once writes have gone beside it, in the last of ``name.1``, ``name.2``…"""
    return next(one for one, following in pairwise(_generations(path)) if not following.exists())


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A name beside ``path`` to write under. Whatever still has that name afterwards is cleared away."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
    finally:
        discard(draft)


@contextmanager
def replacing(path: Path, if_open: IfOpen = "raise") -> Iterator[IO[bytes]]:
    """Open a file that takes the place of ``path`` once it is complete."""
    with writing(path), drafting(path) as draft:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
        target = newest(path)
        if if_open != "raise" and target.exists():
            with suppress(PermissionError):
                patiently(lambda: draft.replace(target), BRIEF_SECONDS)
                return
            if if_open == "skip":
                return
            target = next(one for one in _generations(path) if not one.exists())
        with _kept_open(path):
            patiently(lambda: draft.replace(target))


@contextmanager
def _kept_open(path: Path) -> Iterator[None]:
    """For an action that needs nothing but a writable folder, and a file that nobody has open."""
    try:
        yield
    except PermissionError as error:
        if not os.access(path.parent, os.W_OK):
            raise
        raise StoreError(f"{path} is open in another program, or read-only. Close it there, and try again.") from error


def append(path: Path, content: bytes) -> None:
    """Add to a file, or to a copy beside it if a program, such as a spreadsheet, has it open and bars writers."""
    with writing(path):
        try:
            with patiently(lambda: newest(path).open("ab"), BRIEF_SECONDS) as file:
                file.write(content)
        except PermissionError:
            with replacing(path, "beside") as copy:
                copy.write(read_bytes(path) + content)


def delete(path: Path) -> None:
    """Delete a file that must go, if it is there."""
    with writing(path), _kept_open(path):
        patiently(lambda: path.unlink(missing_ok=True))


def discard(path: Path) -> bool:
    """Delete a file that does no harm if it has to stay, and say whether it has gone."""
    try:
        patiently(lambda: path.unlink(missing_ok=True), BRIEF_SECONDS)
    except OSError:
        return False
    return True


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a missing or damaged stored file in words."""
    try:
        yield
    except FileNotFoundError as error:
        raise StoreError(f"{path} is missing. It may have been deleted.") from error
    except PermissionError as error:
        raise StoreError(
            f"Can't read {path}. Close any program that has it open, and check who may read it."
        ) from error
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise StoreError(f"{path} is damaged and can't be read. Restore it from a backup, or delete it.") from error


def open_newest(path: Path) -> IO[bytes]:
    return patiently(lambda: newest(path).open("rb"))


@contextmanager
def opening(path: Path) -> Iterator[IO[bytes]]:
    """Open a stored file to read it, with its faults reported in words."""
    with reading(path), open_newest(path) as file:
        yield file


def version(path: Path) -> tuple[int, int, int]:
    """A file's inode, time and size. They differ once it has been replaced, so they key what is kept of it in memory."""
    with reading(path):
        found = patiently(lambda: newest(path).stat())
    return found.st_ino, found.st_mtime_ns, found.st_size


def read_bytes(path: Path) -> bytes:
    with opening(path) as file:
        return file.read()


def write_json(path: Path, content: Any, if_open: IfOpen = "raise") -> None:
    with replacing(path, if_open) as file:
        file.write(json.dumps(content, indent=1).encode())


def read_json(path: Path) -> Any:
    with reading(path):
        return json.loads(read_bytes(path))


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], if_open: IfOpen = "raise") -> None:
    with replacing(path, if_open) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> Arrays:
    with opening(path) as file, np.load(file, allow_pickle=False) as archive:
        return dict(archive)


def size(folder: Path) -> int:
    """The bytes in a folder and those below it. Files may come and go meanwhile."""
    total = 0
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                total += size(Path(entry.path)) if entry.is_dir(follow_symlinks=False) else entry.stat().st_size
    return total


def json_array(content: Any) -> np.ndarray:
    """JSON as an array of bytes, so that text can sit in an array file without pickling."""
    return np.frombuffer(json.dumps(content).encode(), dtype=np.uint8)


def array_json(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def check_version(path: Path, found: int, known: int) -> None:
    """Refuse a file whose format is newer than the ``known`` one."""
    if found > known:
        raise StoreError(
            f"{path} was written by a newer gnnviz (format {found}; this one reads {known}). Upgrade gnnviz."
        )


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs a module of this copy of gnnviz, installed or not, whatever the working folder holds."""
    parent = str(Path(__file__).resolve().parents[1])
    code = f"import runpy, sys; sys.path.insert(0, {parent!r}); runpy.run_module({module!r}, run_name='__main__')"
    return [sys.executable, "-P", "-c", code, *arguments]
