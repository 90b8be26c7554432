"""What every task says of itself without torch. A task is a level, which one prediction is about, and a kind of target.

Code asks for those two, or for a property that follows from them, and never for a task's name.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from gnnviz.caching import cached
from gnnviz.graphs import Dataset, Graph, Target, TargetKind
from gnnviz.scoring.metrics import METRIC_NAMES, METRICS, suited_metric
from gnnviz.settings import Settings, Values, later_setting

Level = Literal["node", "edge", "pair", "query", "graph"]
ClassMetric = Literal["accuracy", "balanced_accuracy", "f1", "auc", "ap"]
NumberMetric = Literal["r2", "rmse", "mae"]

UNREGULARISED: Values = {"dropout": 0, "weight_decay": 0}

# By the kind of target that a task learns: why another kind won't do, and why a single value won't.
_WRONG_KIND: dict[TargetKind, str] = {
    "classes": "Classification needs classes, and '{name}' holds {kind}. Use regression{of} instead.",
    "numbers": "Regression needs a numeric target, and '{name}' holds {kind}. Classify {rows} instead.",
}
_CONSTANT: dict[TargetKind, str] = {
    "classes": "All labels are of one class, so there is nothing to tell apart. Label a second class.",
    "numbers": "'{name}' has the same value everywhere, so there is nothing to predict.",
}


def metric_setting(default: str) -> Any:
    """The field ``metric``, which each task has with choices of its own."""
    meaning = "The score that chooses the best epoch and stands for the run. By default, one that suits the target."
    return later_setting(default, "Metric", meaning, labels=METRIC_NAMES | {"plain": "accuracy or R²"})


def class_weights_setting() -> Any:
    meaning = "Let every example count the same in the loss, or every class, so that small ones aren't ignored."
    return later_setting("none", "Class weights", meaning)


def ranking_refusal(metric: str, target: Target | None) -> Iterator[str]:
    """Why this target can't be scored by a ranking, if the metric is one."""
    if METRICS[metric].ranks and target is not None and target.width != 2:
        has = "numbers" if target.classes is None else f"{target.width} classes"
        yield f"{METRIC_NAMES[metric]} is a score of two classes, and '{target.name}' holds {has}. Choose another metric."


@dataclass(frozen=True)
class StepSize:
    """What one step of training works on, for ``recipes.footprint``."""

    nodes: int  # of the graph that it sees
    asked: float  # how many nodes' outputs it asks for, with repeats
    passes: int = 1  # through the network
    paired: int = 0  # how many copies of each output it keeps to score pairs


class TaskSettings(Settings):
    """``target`` is the kind of target that is learned, or ``None`` where no labels are."""

    label: ClassVar[str]
    level: ClassVar[Level]
    target: ClassVar[TargetKind | None] = None

    name: str
    metric: str

    @property
    def variant(self) -> str:
        """Its name, or that of its objective where it has several. Published set-ups and templates go by this."""
        return self.name

    @property
    def supervised(self) -> bool:
        """Whether it learns the dataset's target, so that every snapshot has predictions as its ``output``."""
        return self.target is not None and not self.on_edges

    @property
    def on_edges(self) -> bool:
        """Whether it is edges that are held out, so that nodes belong to no part of the split."""
        return self.level in ("edge", "pair", "query")

    @property
    def probed(self) -> bool:
        """Whether it predicts nothing: training has a loss and no score, and a linear probe scores the result."""
        return self.level == "node" and not self.supervised

    @property
    def predicts_nodes(self) -> bool:
        """Whether the network's output is the prediction itself, and so no embedding."""
        return self.level == "node" and self.supervised

    @property
    def learns_from_edges(self) -> bool:
        """Whether the loss is made of the edges, so that even a model without messages learns of them."""
        return self.on_edges

    @property
    def networks(self) -> int:
        """How many networks it trains side by side."""
        return 1

    @property
    def weighs_classes(self) -> bool:
        """Whether each class counts the same in the loss, whatever its size."""
        return False

    def target_of(self, dataset: Dataset) -> Target | None:
        """The target that it learns or is scored by, if it has one."""
        return None if self.on_edges else dataset.target

    def seen(self, graph: Graph) -> Graph:
        """The graph without whatever would give the answer away."""
        return graph

    def question_keys(self, graph: Graph) -> np.ndarray:
        """For a task ``on_edges``, a key for each record. Those with one key are one question, and −1 is none."""
        raise NotImplementedError

    def questions(self, graph: Graph) -> np.ndarray:
        """The same, numbered from 0."""
        return _numbered(self, graph)

    def first_times(self, graph: Graph) -> np.ndarray:
        """When each question first appears. One without a time counts as the earliest."""
        question, times = self.questions(graph), graph.records.times
        firsts = np.full(question.max(initial=-1) + 2, np.inf)
        np.minimum.at(firsts, question, -np.inf if times is None else np.where(np.isnan(times), -np.inf, times))
        return firsts[:-1]

    def learns_group(self, dataset: Dataset) -> bool:
        """Whether it learns all of the dataset's several labels or numbers, and not only the one that is shown."""
        return False

    def known(self, dataset: Dataset) -> np.ndarray:
        """Whether each row has anything of what it learns."""
        if (target := dataset.target) is None:
            return np.zeros(0, dtype=bool)
        return (
            ~np.isnan(target.group.values).all(axis=1) if target.group and self.learns_group(dataset) else target.known
        )

    def scored_by(self, dataset: Dataset) -> str:
        """The name of the score that chooses the best epoch and stands for the run."""
        return self.metric

    def defaults(self) -> Values:
        """The values of any settings that suit this task."""
        return {}

    def modern_defaults(self) -> Values:
        """The modern network that it has by default on any graph, if it has one."""
        return {}

    def dataset_defaults(self, dataset: Dataset) -> Values:
        """Those that suit it on this dataset."""
        return {}

    def sides(self, graph: Graph) -> np.ndarray | None:
        """The side of each node, where the pairs that it scores must have the sides that edges have."""
        return None

    def directed(self, graph: Graph) -> bool:
        """Whether the pairs that it scores have a source and a target."""
        return False

    def mini_batch_defaults(self) -> Values:
        """Those that suit it on a large graph that is trained in mini-batches."""
        return {}

    def examples(self, graph: Graph) -> int:
        """How many things an epoch goes through, which a batch size divides up."""
        return graph.num_nodes

    def step_size(self, dataset: Dataset, batch: int) -> StepSize:
        """The size of a step on so many examples."""
        return StepSize(dataset.graph.num_nodes, batch)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        """Each reason why it can't be trained on this dataset."""
        target = dataset.target
        if dataset.many and self.level != "graph":
            yield f"This is a set of {dataset.num_graphs} graphs, so its task is to classify graphs, or graph-regression."
        if not self.supervised or self.target is None:
            return
        if target is None or not target.known.any():
            yield "Nothing here has a label to learn from. Choose a target column, or predict links or embed instead."
        elif target.kind != self.target:
            yield _WRONG_KIND[self.target].format(
                name=target.name,
                kind=target.kind,
                of=" on graphs" * dataset.many,
                rows=("nodes", "graphs")[dataset.many],
            )
        elif np.ptp(target.values[target.known]) == 0 and not self.learns_group(dataset):
            yield _CONSTANT[self.target].format(name=target.name)

    def split_refusal(self, split: str) -> str | None:
        """Why it can't use this kind of split, if it can't."""
        if not self.on_edges:
            return "A split by time holds out edges, which this task doesn't. Use another." if split == "time" else None
        if split in ("random", "time", "public"):
            return None
        return f"The {split} split holds out nodes, not edges. Use a split at random or by time, or the edges' own."

    def remarks(self, graph: Graph) -> list[str]:
        """Sentences on what it ignores of this graph."""
        return []


@cached(4)
def _numbered(task: TaskSettings, graph: Graph) -> np.ndarray:
    keys = task.question_keys(graph)
    return np.unique(keys, return_inverse=True)[1] - int((keys < 0).any())


class SupervisedTask(TaskSettings):
    """A task that learns the dataset's target, at any level."""

    targets: Literal["all", "shown"] = later_setting(
        "shown", "Targets", "Of several labels or numbers, learn all together, or only the one that is shown."
    )

    def learns_group(self, dataset: Dataset) -> bool:
        group = dataset.target.group if dataset.target else None
        return self.targets == "all" and group is not None and len(group.names) > 1

    def dataset_defaults(self, dataset: Dataset) -> Values:
        several = "targets" not in self.model_fields_set and self.model_copy(update={"targets": "all"}).learns_group(
            dataset
        )
        return {"targets": "all"} if several else {}


def scored_by(metric: str) -> Values:
    """The defaults that go with a metric of classes."""
    return {"metric": metric} | ({"class_weights": "balanced"} if metric == "balanced_accuracy" else {})


class ClassesTask(SupervisedTask):
    """A task that learns classes, at any level."""

    target = "classes"

    metric: ClassMetric = metric_setting("accuracy")
    class_weights: Literal["none", "balanced"] = class_weights_setting()

    @property
    def weighs_classes(self) -> bool:
        return self.class_weights == "balanced"

    def dataset_defaults(self, dataset: Dataset) -> Values:
        values = super().dataset_defaults(dataset)
        if dataset.target is None or dataset.target.classes is None:
            return values
        suited = "auc" if "targets" in values or self.learns_group(dataset) else suited_metric(dataset.target)
        metric = self.metric if "metric" in self.model_fields_set else suited
        return values | scored_by(metric)

    def refusals(self, dataset: Dataset) -> Iterator[str]:
        yield from super().refusals(dataset)
        yield from ranking_refusal(self.metric, dataset.target)
        if self.learns_group(dataset) and not METRICS[self.metric].ranks:
            yield "Several labels are scored by AUC or AP. Choose one of those, or set the targets to 'shown'."
