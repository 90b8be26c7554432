"""The training loop that the app, the command line and the API all run."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from statistics import fmean, median_low

import numpy as np
import torch

from gnnviz import files
from gnnviz.exceptions import GnnvizError
from gnnviz.recipes import sizes
from gnnviz.runs import Run, Snapshot
from gnnviz.runs.budget import sampled_nodes
from gnnviz.runs.run import this_process
from gnnviz.runs.writer import RunWriter
from gnnviz.tasks import Task, make_task
from gnnviz.training.device import computing, describe, place
from gnnviz.training.learner import Learner
from gnnviz.training.steering import OnActivity, Steering, Stopped
from gnnviz.training.weights import save_weights

OnEpoch = Callable[[int, dict[str, float]], None]


def train(
    run: Run,
    device: str = "auto",
    *,
    live: bool = False,
    on_epoch: OnEpoch | None = None,
    on_activity: OnActivity | None = None,
) -> None:
    """Train a queued run to its end. A stop or Ctrl-C keeps the partial run; a failure is recorded, then raised.

    With ``live``, a fresh snapshot is kept several times a second for whoever is watching. ``on_activity``
    hears how far a long step has got.
    """
    try:
        chosen, note = place(device, run.dataset, run.recipe)
        name = describe(chosen)
        run.update(state="running", owner=this_process(), device=chosen.type, device_name=name, device_note=note)
        with computing(chosen, run.dataset.graph, run.recipe):
            _train(run, chosen, live, on_epoch, Steering(run, on_activity))
    except Stopped:  # before the first epoch, so there is nothing to score
        run.update(state="stopped")
    except BaseException as error:
        run.fail(str(error) if isinstance(error, GnnvizError) else f"Training was cut short: {error!r}")
        raise


def _train(run: Run, device: torch.device, live: bool, on_epoch: OnEpoch | None, steering: Steering) -> None:
    graph, epochs = run.dataset.graph, run.recipe.training.epochs
    with steering.step("Preparing the graph"):
        task, started = make_task(run.dataset, run.recipe, device), time.monotonic()
        learners = [Learner(task, fold) for fold in range(len(task.networks))]
        for network in task.networks:
            network.eval()
        files.write_arrays(run.folder / "split.npz", {"parts": task.parts})
        rows = sampled_nodes(graph) if sizes.is_large(graph) else None

        @torch.no_grad()
        def snapshot(epoch: int) -> Snapshot:
            return task.snapshot(epoch, rows)

        # On the CPU, a snapshot shares the network's memory, and another thread would only take time from this one.
        writer = RunWriter(run, snapshot, epochs, live=live, background=device.type != "cpu")
        if rows is not None and writer.rows is not None:
            rows = writer.rows
    run.update(metric=task.metric)
    done = 0

    def finish(*, stopped: bool) -> None:
        with steering.step("Testing", stoppable=False):
            _finish(run, task, learners, writer, done, stopped, started)

    try:
        while done < epochs and not all(learner.done for learner in learners):
            if not steering.may_go_on(done, writer.catch_up):
                raise Stopped
            with steering.step("Training", after=done):
                for learner in learners:
                    if not learner.done:
                        learner.epoch(done + 1)
            done += 1
            figures = _mean_figures([learner.figures for learner in learners])
            with steering.step("Taking a snapshot", stoppable=False):
                writer.epoch(done, figures)
            if on_epoch:
                on_epoch(done, figures)
    except Stopped:
        finish(stopped=True)
    except KeyboardInterrupt:
        finish(stopped=True)
        raise
    else:
        finish(stopped=False)
    finally:
        writer.close()


def _mean_figures(by_fold: list[dict[str, float]]) -> dict[str, float]:
    """The mean of each figure over the folds in which it is defined."""
    defined = {name: [x for each in by_fold if not math.isnan(x := each.get(name, math.nan))] for name in by_fold[0]}
    return {name: fmean(figures or [math.nan]) for name, figures in defined.items()}


def _fold_bests(learners: list[Learner]) -> files.Arrays:
    """Each fold's best epoch, and its validation score there. A run without folds has those in its status."""
    if len(learners) == 1:
        return {}
    found = {"fold_epochs": np.array([learner.best_epoch for learner in learners])}
    scores = [learner.best_figures.get("validation_score") for learner in learners]
    return found if None in scores else found | {"fold_validations": np.array(scores)}


@torch.no_grad()
def _finish(
    run: Run, task: Task, learners: list[Learner], writer: RunWriter, done: int, stopped: bool, started: float
) -> None:
    """Go back to the best weights and only now look at the test set."""
    for learner in learners:
        learner.restore_best()
    # Some folds may have got through an epoch that was cut short.
    best_epoch = min(done, median_low(learner.best_epoch for learner in learners))
    outcome = task.test()
    writer.finish(best_epoch)
    save_weights(run, task)
    files.write_arrays(run.folder / "result.npz", outcome.arrays | _fold_bests(learners))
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
        device_note=next((learner.note for learner in learners if learner.note), run.status.device_note),
    )
    files.discard(run.folder / "snapshots" / "live.npz")


def _defined(score: float | None) -> float | None:
    """Rounding drops the noise of single precision, so that 815 of 1,000 reads 0.815."""
    return round(score, 6) if score is not None and math.isfinite(score) else None
