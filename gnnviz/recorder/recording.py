"""``gnnviz.Recorder``: a run made from somebody's own training loop."""

from __future__ import annotations

import atexit
import math
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import TracebackType
from typing import SupportsFloat

import numpy as np
from torch import Tensor, nn
from torch.nn.parameter import is_lazy
from torch_geometric.data import Data
from torch_geometric.data import Dataset as PygDataset

from gnnviz import files
from gnnviz.exceptions import GnnvizError, RecipeError, StoreError, TrainingError
from gnnviz.graphs import Dataset, Part
from gnnviz.recipes import Recipe
from gnnviz.recipes.models import RecordedSettings
from gnnviz.recorder import labels
from gnnviz.recorder.hooks import FORWARD_REMEDY, Observation, device_of, observe, usual_forward
from gnnviz.recorder.internals import uncompiled
from gnnviz.runs import Run, Snapshot, Store
from gnnviz.runs.run import RunState
from gnnviz.runs.writer import RunWriter
from gnnviz.training.device import describe
from gnnviz.training.steering import Steering

# Snapshots are spaced for this many epochs, until the loop goes past them.
_FIRST_EPOCHS = 100


class Recorder:
    """Shows your own model in the app while you train it. Call ``record`` once per epoch, and ``close`` at the end.

    ``data`` is a gnnviz dataset, a PyG ``Data``, or a list of those. ``forward`` calls the model on all of it, where
    the names of the model's parameters don't say how. ``layers`` are the modules to record, by default the graph and
    linear layers. ``task="embed"`` leaves the output unscored. Neither the model nor its training is changed.
    """

    def __init__(
        self,
        data: Dataset | Data | Sequence[Data] | PygDataset,
        model: nn.Module,
        *,
        name: str = "",
        forward: Callable[[], object] | None = None,
        layers: Sequence[nn.Module] = (),
        task: str | None = None,
    ) -> None:
        if not isinstance(model, nn.Module):
            raise RecipeError(f"The recorder takes the data and then a torch.nn.Module, not {type(model).__name__}.")
        if task not in (None, *labels.RECORDABLE):
            raise RecipeError(f"The task of a recording is one of {', '.join(labels.RECORDABLE)}, and not '{task}'.")
        own = data if isinstance(data, Dataset) else None
        self._model, self._layers, data = uncompiled(model), list(layers), labels.as_data(own.to_pyg() if own else data)
        if not all(any(layer is module for module in self._model.modules()) for layer in self._layers):
            raise RecipeError("layers must be modules of the model, as in layers=[model.conv1, model.conv2].")
        self._name, self._task, self._forward = name, task, forward or usual_forward(self._model, data)
        self._readings = labels.own_readings(own, data) if own else labels.readings(data)
        self._dataset = self._readings[0][0]
        self._recording: _Recording | None = None
        self._closed = False
        # Running a lazy model would draw its weights, so its run begins with the first epoch.
        if not any(map(is_lazy, self._model.parameters())):
            self._begin(0)

    @property
    def run(self) -> Run:
        """The run, as ``gnnviz.open_run`` gives it."""
        if self._recording is None:
            raise StoreError("The model's layers are lazy, so its run begins with the first call of record.")
        return self._recording.run

    def record(self, loss: SupportsFloat, validation_loss: SupportsFloat | None = None) -> bool:
        """Record an epoch, and wait while the run is paused in the app. False once the recording has ended."""
        if self._closed:
            return False
        losses = {"loss": loss} | ({} if validation_loss is None else {"validation_loss": validation_loss})
        figures = {name: _number(name, value) for name, value in losses.items()}
        recording = self._recording or self._begin(1)
        with self._warning_on_faults():
            if not recording.epoch(self._observe(), figures):
                self._end("stopped")
        return not self._closed

    def close(self) -> None:
        """Score the best epoch on the test mask. The end of a ``with`` block or of the program does this too."""
        self._end("finished")

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, Exception):
            self._end("failed", f"Your training loop raised {error!r:.300}")
        else:
            self._end("stopped" if error else "finished")

    def _observe(self) -> Observation:
        return observe(self._model, self._forward, self._dataset.graph.num_nodes, self._layers)

    def _begin(self, epoch: int) -> _Recording:
        try:
            first = self._observe()
        except Exception as error:
            raise TrainingError(f"Calling the model on the data raised {error!r:.300}. {FORWARD_REMEDY}") from error
        if not first.layers:
            raise TrainingError(
                f"No layer of the model gave a row for each of the {self._dataset.graph.num_nodes:,} nodes. "
                "Name the modules that do, as in Recorder(data, model, layers=[model.first, model.second])."
            )
        self._dataset, parts, scorer = labels.scored(self._readings, first.outputs, self._task)
        if _snapshot(epoch, first, scorer, self._dataset.membership) is None:
            raise TrainingError("The model gives NaN or infinite values. Check the features for missing values.")
        model = RecordedSettings(depth=len(first.layers), layers=first.kinds)
        run = Store().create(self._dataset, Recipe.model_validate({"model": model, "task": {"name": scorer.task}}))
        if self._name:
            run.rename(self._name)
        files.write_arrays(run.folder / "split.npz", {"parts": parts})
        self._recording, device = _Recording(run, scorer, first, epoch), device_of(self._model)
        run.update(state="running", device=device.type, device_name=describe(device), metric=scorer.metric)
        atexit.register(self.close)
        return self._recording

    def _end(self, state: RunState, error: str = "") -> None:
        was_closed, self._closed = self._closed, True
        atexit.unregister(self.close)
        if self._recording and not was_closed:
            with self._warning_on_faults():
                self._recording.finish(state, error)

    @contextmanager
    def _warning_on_faults(self) -> Iterator[None]:
        """Turns a fault, such as a deleted run or a full disk, into a warning that ends the recording alone."""
        try:
            yield
        except Exception as error:
            reason = str(error) if isinstance(error, GnnvizError) else repr(error)
            warnings.warn(f"gnnviz has stopped recording, and training goes on. {reason}", stacklevel=4)
            self._closed = True
            atexit.unregister(self.close)
            assert self._recording is not None
            reason = f"The recording ended early. {reason:.300}"
            try:
                self._recording.finish("failed", reason)
            except GnnvizError:
                self._recording.run.fail(reason)


def _number(name: str, value: SupportsFloat) -> float:
    try:
        return float(value.detach() if isinstance(value, Tensor) else value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TrainingError(f"The {name} must be one number, such as the mean over the epoch's batches.") from error


def _snapshot(epoch: int, seen: Observation, scorer: labels.Scorer, membership: np.ndarray | None) -> Snapshot | None:
    """What was seen as a snapshot, or ``None`` for a model that has diverged, of which there is nothing to draw."""
    output, pooled = scorer.prediction(seen.outputs), None
    if not seen.finite or (output is not None and not np.isfinite(output).all()):
        return None
    if membership is not None:
        sizes = np.bincount(membership)
        pooled = np.add.reduceat(seen.layers[-1]["embedding"], np.cumsum(sizes) - sizes) / np.float32(sizes[:, None])
    return Snapshot(epoch, seen.layers, output, pooled, cutoff=scorer.cutoff(output))


class _Recording:
    """A run in the making. Its best epoch is chosen as ``Learner`` chooses one."""

    def __init__(self, run: Run, scorer: labels.Scorer, first: Observation, epoch: int) -> None:
        self.run, self._scorer, self._first, self._membership = run, scorer, first, run.dataset.membership
        snapshot = _snapshot(epoch, first, scorer, self._membership)
        assert snapshot is not None
        self._newest = self._best = snapshot
        self._standing, self._done, self._started = (-math.inf, -math.inf), 0, time.monotonic()
        self._writer = RunWriter(run, lambda epoch: self._newest, _FIRST_EPOCHS, live=True)
        self._steering = Steering(run)

    def epoch(self, seen: Observation, given: dict[str, float]) -> bool:
        """Score and store an epoch. False if a viewer has stopped the run."""
        self._require_run()
        if seen.kinds != self._first.kinds:
            raise TrainingError("The model no longer calls the layers that it began with.")
        for readings, first in zip(seen.layers, self._first.layers, strict=True):
            # A run stores a layer's edges once, so weights on other edges can't be kept.
            if "fixed_edges" in readings and not np.array_equal(readings["fixed_edges"], first.get("fixed_edges", ())):
                for name in readings.keys() - {"embedding"}:
                    del readings[name]
        self._done += 1
        figures = given
        if snapshot := _snapshot(self._done, seen, self._scorer, self._membership):
            self._newest, figures = snapshot, self._figures(snapshot) | given
            standing = figures.get("validation_score", -math.inf), -figures.get("validation_loss", figures["loss"])
            if standing > self._standing:
                self._best, self._standing = snapshot, standing
        self._writer.make_room(self._done)
        self._writer.epoch(self._done, figures)
        return self._steering.may_go_on(self._done, self._writer.catch_up)

    def _figures(self, snapshot: Snapshot) -> dict[str, float]:
        train, validation = (self._scorer.scores(snapshot, part) for part in (Part.TRAIN, Part.VALIDATION))
        found = {
            "train_score": train.get(self._scorer.metric),
            "validation_loss": validation.get("loss"),
            "validation_score": validation.get(self._scorer.metric),
        }
        return {name: value for name, value in found.items() if value is not None}

    def _require_run(self) -> None:
        if not self.run.exists:  # writing would make its folder again
            raise StoreError(f"The run {self.run.id} has been deleted.")

    def finish(self, state: RunState, error: str) -> None:
        self._require_run()
        self._newest = best = self._best
        self._writer.finish(best.epoch)
        files.write_arrays(self.run.folder / "result.npz", {})
        test, validation = (
            {name: round(score, 6) for name, score in self._scorer.scores(best, part).items() if name != "loss"}
            for part in (Part.TEST, Part.VALIDATION)
        )
        self.run.update(
            state=state,
            error=error,
            epochs=self._done,
            best_epoch=best.epoch,
            scores={self._scorer.metric: None} | test,
            validation=validation.get(self._scorer.metric),
            seconds=round(time.monotonic() - self._started, 3),
        )
        files.discard(self.run.folder / "snapshots" / "live.npz")
