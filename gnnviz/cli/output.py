"""Where a command's output goes: the user's own files, and streams that may not hold every character."""

from __future__ import annotations

import codecs
import io
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import click

from gnnviz import files
from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Dataset


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write some files, all or none.

    Each is written by rename, in this order, and only once all are complete. So a failure spoils no earlier file.
    """
    with ExitStack() as drafts:
        renames = {}
        for path, content in contents.items():
            with _naming(path):
                if path.exists() and not path.is_file():  # such as a pipe, which a rename would do away with
                    path.write_bytes(content)
                    continue
                target = path.resolve()  # a link stays a link
                draft = drafts.enter_context(files.drafting(target))
                with draft.open("wb") as file:
                    if target.exists():
                        target.open("ab").close()  # a rename would pass over the file's own protection
                        shutil.copymode(target, draft)
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                renames[path] = partial(draft.replace, target)
        for path, rename in renames.items():
            with _naming(path):
                files.patiently(rename)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly, as a command before `head` should
    except OSError as error:
        close = ", or close any program that has it open" * isinstance(error, PermissionError)
        raise GnnvizError(f"Can't write {path}: {error.strerror}. Choose another file with -o{close}.") from error


def escape_what_cannot_be_encoded() -> None:
    """Have the standard streams write an escape for a character that they can't encode.

    On Windows, output to a file or a pipe has the system's code page, such as cp1252 or GBK.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def write_table(table: bytes, output: Path | None) -> None:
    """Write a CSV to a file, or else to standard output."""
    if output and str(output) != "-":
        write_files({output: table})
    else:  # the next program in a pipe would take the byte-order mark for part of the first heading
        click.echo(table.removeprefix(codecs.BOM_UTF8), nl=False)


def print_notes(dataset: Dataset, *, only_warnings: bool) -> None:
    """Write the import report to standard error."""
    for note in dataset.notes:
        if note.level == "warning" or not only_warnings:
            click.echo(note, err=True)
