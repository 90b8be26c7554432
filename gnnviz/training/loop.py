"""The training loop that the app, the command line and the API all run."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import suppress
from statistics import fmean, median_low

import torch

from gnnviz import files
from gnnviz.errors import GnnvizError
from gnnviz.runs import Run
from gnnviz.runs.recorder import Recorder
from gnnviz.runs.run import this_process
from gnnviz.tasks import Task, make_task
from gnnviz.training.device import choose_device, computing, describe
from gnnviz.training.learner import Learner
from gnnviz.training.steering import Steering
from gnnviz.training.trained import save_weights

OnEpoch = Callable[[int, dict[str, float]], None]


def train(run: Run, device: str = "auto", *, live: bool = False, on_epoch: OnEpoch | None = None) -> None:
    """Train a queued run to its end. A stop or Ctrl-C keeps the partial run; a failure is recorded, then raised.

    With ``live``, a fresh snapshot is kept several times a second for whoever is watching.
    """
    try:
        chosen = choose_device(device)
        run.update(state="running", owner=this_process(), device=chosen.type, device_name=describe(chosen))
        with computing(chosen, run.dataset.graph, run.recipe.training.seed):
            _train(run, make_task(run.dataset, run.recipe, chosen), live, on_epoch)
    except BaseException as error:
        with suppress(GnnvizError):  # the disk may be what failed
            if run.status.active:
                expected = isinstance(error, GnnvizError)
                message = str(error) if expected else f"Training was cut short: {error!r}"
                run.update(state="failed", error=message, epochs=len(run.history))
        raise


def _train(run: Run, task: Task, live: bool, on_epoch: OnEpoch | None) -> None:
    started, epochs = time.monotonic(), run.recipe.training.epochs
    learners = [Learner(task, fold) for fold in range(len(task.networks))]
    for network in task.networks:
        network.eval()
    files.write_arrays(run.folder / "split.npz", {"parts": task.parts})
    recorder = Recorder(run, torch.no_grad()(task.snapshot), epochs, live=live)
    run.update(metric=task.metric)
    steering, done, stopped = Steering(run, recorder.catch_up), 0, True
    try:
        while done < epochs and not all(learner.done for learner in learners):
            if not steering.may_go_on(done):
                break
            for learner in learners:
                if not learner.done:
                    learner.epoch(done + 1)
            done += 1
            figures = _mean_figures([learner.figures for learner in learners])
            recorder.epoch(done, figures)
            if on_epoch:
                on_epoch(done, figures)
        else:
            stopped = False
    except KeyboardInterrupt:
        _finish(run, task, learners, recorder, done, True, started)
        raise
    _finish(run, task, learners, recorder, done, stopped, started)


def _mean_figures(by_fold: list[dict[str, float]]) -> dict[str, float]:
    return {name: fmean(figures[name] for figures in by_fold if name in figures) for name in by_fold[0]}


@torch.no_grad()
def _finish(
    run: Run, task: Task, learners: list[Learner], recorder: Recorder, done: int, stopped: bool, started: float
) -> None:
    """Go back to the best weights and only now look at the test set."""
    for learner in learners:
        learner.restore_best()
    best_epoch = median_low(learner.best_epoch for learner in learners)
    outcome = task.test()
    recorder.finish(task.snapshot(best_epoch))
    save_weights(run, task)
    files.write_arrays(run.folder / "result.npz", outcome.arrays)
    validation = _mean_figures([learner.best_figures for learner in learners]).get(
        "validation_score", outcome.validation
    )
    run.update(
        state="stopped" if stopped else "finished",
        epochs=done,
        best_epoch=best_epoch,
        scores={name: _defined(score) for name, score in outcome.scores.items()},
        validation=_defined(validation),
        seconds=round(time.monotonic() - started, 3),
    )
    (run.folder / "snapshots" / "live.npz").unlink(missing_ok=True)


def _defined(score: float | None) -> float | None:
    """Rounding drops the noise of single precision, so that 815 of 1,000 reads 0.815."""
    return round(score, 6) if score is not None and math.isfinite(score) else None
