"""Where gnnviz keeps things, and how it writes them so that a reader never sees half a file."""

from __future__ import annotations

import json
import os
import sys
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from platformdirs import user_data_path

from gnnviz.errors import StoreError

Arrays = dict[str, np.ndarray]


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


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of ``path`` once it is complete."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a missing or damaged stored file in words."""
    try:
        yield
    except FileNotFoundError as error:
        raise StoreError(f"{path} is missing. It may have been deleted.") from error
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise StoreError(f"{path} is damaged and can't be read. Restore it from a backup, or delete it.") from error


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content, indent=1).encode())


def read_json(path: Path) -> Any:
    with reading(path):
        return json.loads(path.read_bytes())


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> Arrays:
    with reading(path), np.load(path, allow_pickle=False) as archive:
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
    if found > known:
        raise StoreError(
            f"{path} was written by a newer gnnviz (format {found}; this one reads {known}). Upgrade gnnviz."
        )


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs a module of this copy of gnnviz, installed or not, whatever the working folder holds."""
    parent = str(Path(__file__).resolve().parents[1])
    code = f"import runpy, sys; sys.path.insert(0, {parent!r}); runpy.run_module({module!r}, run_name='__main__')"
    return [sys.executable, "-P", "-c", code, *arguments]
