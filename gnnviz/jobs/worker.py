"""A worker process: reads jobs from standard input and reports on standard output, one JSON object a line."""

from __future__ import annotations

import importlib
import json
import os
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

from gnnviz import files
from gnnviz.exceptions import GnnvizError
from gnnviz.jobs import cache
from gnnviz.jobs.job import JobState, Order
from gnnviz.jobs.request import JobProgress, perform
from gnnviz.runs import Run
from gnnviz.startup import lasting_imports

# Imported before the first job arrives, so that the first click doesn't wait for them.
_WARM = {"training": "gnnviz.training.loop", "analysis": "openTSNE"}
# How long a run may take to stop and be tested, once its server has gone.
_FINISH_SECONDS = 600


class JobStopped(BaseException):
    """Raised from a job's progress report. Not an ``Exception``, so that no library on the way swallows it."""


def serve(lane: str) -> None:
    """Do the jobs that arrive, until the input closes."""
    # Whatever a library prints must not pass for a report.
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, whose end ends this process
    if hasattr(os, "nice"):
        os.nice(5)
    requests: queue.Queue[Order] = queue.Queue()
    stopping, idle = threading.Event(), threading.Event()
    idle.set()
    training: str | None = None  # the folder of the run in hand

    def leave() -> None:
        """End the process, after stopping any run as its Stop button would, so that it keeps its results."""
        try:
            if training and not idle.is_set():
                Run(Path(training)).steer(stop=True)
                idle.wait(_FINISH_SECONDS)
        finally:
            os._exit(0)

    # A service manager, or a terminal that is closed, signals the workers along with their server.
    for name in {"SIGTERM", "SIGHUP"}.intersection(dir(signal)):
        signal.signal(getattr(signal, name), lambda *_: threading.Thread(target=leave).start())

    def listen() -> None:
        nonlocal training
        for line in sys.stdin:
            message = json.loads(line)
            if "stop" in message:
                stopping.set()
            else:
                stopping.clear()
                training = message["run"]
                idle.clear()
                requests.put(message)
        leave()

    def report(**message: object) -> None:
        with suppress(OSError):  # the server has gone, which ``listen`` hears too
            print(json.dumps(message), file=reports, flush=True)

    threading.Thread(target=listen, daemon=True).start()
    with lasting_imports():
        importlib.import_module(_WARM[lane])
    while True:
        request = requests.get()

        def progress(
            fraction: float, message: str, partial: files.Arrays | None = None, key: str = request["key"]
        ) -> None:
            if stopping.is_set():
                raise JobStopped
            if partial is not None:
                files.write_arrays(cache.partial_path(key), partial, "skip")
            report(fraction=float(fraction), message=message)

        state, message = _perform(request, progress)
        idle.set()
        report(state=state, message=message)


def _perform(request: Order, progress: JobProgress) -> tuple[JobState, str]:
    try:
        result = perform(request["function"], request["arguments"], progress)
        if not request["run"]:
            cache.store(request["key"], result)
    except JobStopped:
        return "stopped", ""
    except GnnvizError as error:
        return "failed", str(error)
    except MemoryError:
        return "failed", "This machine ran out of memory. Try a smaller graph."
    except Exception as error:
        traceback.print_exc()
        return "failed", f"gnnviz hit a fault of its own ({type(error).__name__}). The server's log has the details."
    finally:
        files.discard(cache.partial_path(request["key"]))
    return "done", ""


if __name__ == "__main__":
    serve(sys.argv[1])
