"""What a view needs to know of a run with folds, each of which has its own network and its own best epoch."""

from __future__ import annotations

import numpy as np

from gnnviz.runs import Run, Snapshot


def has_folds(run: Run) -> bool:
    return run.recipe.task.networks > 1 and not run.recipe.own


def first_only(run: Run, snapshot: Snapshot) -> bool:
    """Whether the snapshot holds the first fold's network and no other's. The run's weights have all, at their best."""
    return has_folds(run) and "fixed_folds" not in snapshot.layers[0]


def weighing_fold(run: Run, snapshot: Snapshot, nodes: np.ndarray) -> int:
    """The fold whose edge weights the snapshot holds for the first of these nodes. With none, the first fold."""
    tested_by, membership = snapshot.layers[0].get("fixed_folds"), run.dataset.membership
    if tested_by is None or membership is None or not len(nodes):
        return 0
    return max(0, int(tested_by[membership[nodes[0]]]))


def best_validation(run: Run) -> float | None:
    """The mean of each fold's best validation score. The curve is their mean at one epoch, so it stays below this."""
    return run.status.validation if has_folds(run) else None


def moment(run: Run, epoch: int) -> str:
    """When the networks of a snapshot were as it has them, to follow "at"."""
    return "each fold's best epoch" if has_folds(run) and epoch == run.status.best_epoch else f"epoch {epoch}"


def best_moment(run: Run) -> str:
    """When an ended run was tested, to follow "at"."""
    status = run.status
    when = "each fold's best epoch" if has_folds(run) else f"epoch {status.best_epoch}, the best"
    return f"{when} of {status.epochs}" + " (stopped)" * (status.state == "stopped")
