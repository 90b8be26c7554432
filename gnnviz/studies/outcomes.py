"""What a study keeps of a run, while it trains and once it has ended."""

from __future__ import annotations

import math

from gnnviz.exceptions import StoreError
from gnnviz.runs import Run
from gnnviz.scoring.metrics import metric_of
from gnnviz.studies.results import Trial
from gnnviz.studies.significance import shared_error

_RUNGS = (0.25, 0.5)


def so_far(trial: Trial, run: Run, *, finished: bool = False) -> Trial:
    """The trial with its epochs and its curve. A run that stopped early by itself is as good at every later rung."""
    history, metric = run.history, run.status.metric
    scores = [
        metric_of(metric).sign * x if (x := row.get("validation_score")) is not None else math.nan for row in history
    ]
    rungs = [math.ceil(share * run.recipe.training.epochs) for share in _RUNGS]
    reached = [[x for x in scores[:rung] if math.isfinite(x)] for rung in rungs if finished or rung <= len(history)]
    return trial.model_copy(update={"epochs": len(history), "curve": tuple(map(max, reached)) if all(reached) else ()})


def ended_trial(trial: Trial, run: Run, cause: str) -> Trial:
    """The trial as its run left it."""
    outcome: dict[str, object]
    try:
        status = run.status
        outcome = {"error": status.error or cause or "Its run was stopped before the end."}
        if (finished := status.state == "finished") or (trial.pruned and status.state == "stopped"):
            trial = so_far(trial, run, finished=finished)
            outcome = {"error": "", "pruned": not finished, "seconds": max(status.seconds, trial.seconds or 0)}
        if finished or (not outcome["error"] and status.epochs):
            outcome |= {"metric": status.metric, "validation": status.validation, "test": run.test}
            outcome["shared_error"] = shared_error(run)
    except StoreError as error:
        outcome = {"error": str(error) if run.exists else "Its run was deleted before the end."}
    return trial.model_copy(update={"ended": True, **outcome})
