"""Progress on standard error: a bar on a terminal, and in a log a line now and then."""

from __future__ import annotations

import io
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
from tqdm import tqdm

# Quick work shows nothing.
DELAY_SECONDS = 2.0
# A log gets a line after the first of these waits. Each further wait is twice as long, up to the second.
LOG_SECONDS = 10.0, 300.0
_TICK_SECONDS = 0.5


@contextmanager
def showing(line: str, *, delay: float = 0, logged: bool = True, **options: Any) -> Iterator[tqdm]:
    """A ``tqdm`` whose clock goes on through a step that reports nothing. ``line`` is its ``bar_format``."""
    terminal, over = sys.stderr.isatty(), threading.Event()
    stream = sys.stderr if terminal else io.StringIO()
    shown = {"delay": delay, "miniters": 0} if terminal else {"delay": float("inf")}
    with tqdm(bar_format=line, file=stream, leave=False, **shown, **options) as bar:

        def log() -> None:
            click.echo(
                tqdm.format_meter(**bar.format_dict | {"bar_format": bar.bar_format.replace("|{bar}|", "")}), err=True
            )

        def tick() -> None:
            while not over.wait(_TICK_SECONDS):
                bar.update(0)

        def keep_logging() -> None:
            wait = delay or LOG_SECONDS[0]
            while not over.wait(wait):
                log()
                wait = min(max(2 * wait, LOG_SECONDS[0]), LOG_SECONDS[1])

        clock = threading.Thread(target=tick if terminal else keep_logging, daemon=True)
        if not terminal and not logged:
            over.set()
        elif not terminal and not delay:
            log()
        clock.start()
        try:
            yield bar
        finally:
            over.set()
            clock.join()


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[..., None]]:
    """Says what it is ``doing`` and for how long, and how far it is once the work reports a fraction and a message."""
    with showing("{desc} [{elapsed}]", delay=DELAY_SECONDS, total=1, desc=doing) as bar:

        def report(fraction: float, message: str, partial: object = None) -> None:
            bar.bar_format = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}]"
            bar.set_description_str(message or doing, refresh=False)
            bar.update(fraction - bar.n)

        yield report
