"""The scores that a run can have: their names, how they are written, and which suits a target."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from gnnviz.graphs import Target, TargetKind


@dataclass(frozen=True)
class Metric:
    label: str
    percent: bool = False
    error: bool = False  # it is in the target's unit, and less is better
    ranks: bool = False  # it judges the order of two classes' probabilities, so predictions need a threshold
    beside: tuple[str, ...] = ()  # the scores that are reported with it

    @property
    def sign(self) -> int:
        """Times this, more is better."""
        return -1 if self.error else 1


METRICS = {
    "accuracy": Metric("accuracy", percent=True),
    "balanced_accuracy": Metric("balanced accuracy", percent=True, beside=("accuracy",)),
    "f1": Metric("macro F1", percent=True, beside=("accuracy",)),
    "auc": Metric("AUC", ranks=True, beside=("ap", "precision", "recall")),
    "ap": Metric("AP", ranks=True, beside=("auc", "precision", "recall")),
    "precision": Metric("precision", percent=True),
    "recall": Metric("recall", percent=True),
    "r2": Metric("R²", beside=("mae",)),
    "rmse": Metric("RMSE", error=True, beside=("r2", "mae")),
    "mae": Metric("MAE", error=True, beside=("r2",)),
    "recall@20": Metric("recall@20", beside=("ndcg@20",)),
    "ndcg@20": Metric("NDCG@20", beside=("recall@20",)),
    "mrr": Metric("MRR", beside=("hits@10", "hits@1")),
    "hits@10": Metric("hits@10", percent=True, beside=("mrr", "hits@1")),
    "hits@1": Metric("hits@1", percent=True, beside=("mrr", "hits@10")),
    "fold_std": Metric("spread over folds", percent=True),
}
METRIC_NAMES = {name: metric.label for name, metric in METRICS.items()}
# The scores of rankings, in the order of their columns: see ``rankings``.
OF_USERS, OF_ANSWERS = ("recall@20", "ndcg@20"), ("mrr", "hits@10", "hits@1")
PLAIN: dict[TargetKind, str] = {"classes": "accuracy", "numbers": "r2"}

_RARE_SHARE = 0.25
# With fewer, a held-out part would lack the rare class, and then has no AUC.
_FEWEST_RARE = 5
_TIMES_THE_TYPICAL, _TIMES_THE_SMALLEST, _FEWEST_IN_A_CLASS = 5, 10, 10


def metric_of(name: str) -> Metric:
    """The metric of this name. A run that hasn't begun has none, and gets a plain one."""
    return METRICS.get(name, Metric("score"))


def in_percent(metrics: Collection[str]) -> bool:
    """Whether an axis or a column that these metrics share is one of percentages."""
    return bool(metrics) and all(metric_of(name).percent for name in metrics)


def format_score(metric: str, value: float | None) -> str:
    """A score as people write it for that metric."""
    if value is None:
        return "none"
    kind = metric_of(metric)
    if kind.error:
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{value:.1%}" if kind.percent else f"{value:z.3f}".replace("-", "−")


def class_sizes(target: Target) -> np.ndarray:
    """How many labelled rows each class has."""
    return np.bincount(target.values[target.known], minlength=target.width)


def rare_class(target: Target) -> int:
    """The class that precision, recall and AP are about: the rarer of two, and of equals the second."""
    sizes = class_sizes(target) if target.width == 2 else (1, 0)
    return int(sizes[1] <= sizes[0])


def is_uneven(target: Target) -> bool:
    """Whether one class is so much commoner that accuracy would hide how the others fare."""
    if target.classes is None or len(sizes := np.sort(class_sizes(target)[class_sizes(target) > 0])) < 2:
        return False
    if len(sizes) == 2:
        return bool(sizes[0] < _RARE_SHARE * sizes.sum())
    smallest = sizes[sizes >= _FEWEST_IN_A_CLASS].min(initial=sizes[-1])
    return bool(sizes[-1] >= min(_TIMES_THE_TYPICAL * np.median(sizes[:-1]), _TIMES_THE_SMALLEST * smallest))


def suited_metric(target: Target) -> str:
    """AUC where one of two classes is rare, balanced accuracy where more are very uneven, and else the plain one."""
    if not is_uneven(target):
        return PLAIN[target.kind]
    if target.width > 2:
        return "balanced_accuracy"
    return "auc" if class_sizes(target).min() >= _FEWEST_RARE else "accuracy"
