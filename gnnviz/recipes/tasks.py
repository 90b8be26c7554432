"""Each task's settings. A task is a level, which says what one prediction is about, and a kind of target.

Code asks for those two, or for a property that follows from them, and never for a task's name.
"""

from __future__ import annotations

from typing import ClassVar, Literal

from gnnviz.graphs import Dataset, TargetKind
from gnnviz.settings import Settings, setting

Level = Literal["node", "edge", "pair", "graph"]

METRICS: dict[TargetKind, str] = {"classes": "accuracy", "numbers": "r2"}


class TaskSettings(Settings):
    """``target`` is the kind of the dataset's target that is learned, or ``None`` where no labels are."""

    label: ClassVar[str]
    level: ClassVar[Level]
    target: ClassVar[TargetKind | None] = None

    name: str

    @property
    def supervised(self) -> bool:
        """Whether it learns the dataset's target, so that every snapshot has predictions as its ``output``."""
        return self.target is not None

    @property
    def probed(self) -> bool:
        """Whether it predicts nothing: training has a loss and no score, and a linear probe scores the result."""
        return self.level == "node" and not self.supervised

    @property
    def last_layer_predicts(self) -> bool:
        """Whether the last layer's output is the prediction itself, and so no embedding."""
        return self.level == "node" and self.supervised

    @property
    def learns_from_edges(self) -> bool:
        """Whether the loss is made of the edges, so that even a model without messages learns of them."""
        return self.level == "pair"

    def metric(self, dataset: Dataset) -> str:
        """The score that chooses the best epoch and stands for the run."""
        if self.level == "pair":
            return "auc"
        return METRICS[self.target or (dataset.target.kind if dataset.target else "classes")]


class NodeTask(TaskSettings):
    label, level, target = "Classify nodes", "node", "classes"

    name: Literal["node"] = "node"


class RegressionTask(TaskSettings):
    label, level, target = "Predict a number", "node", "numbers"

    name: Literal["regression"] = "regression"


class LinkTask(TaskSettings):
    label, level = "Predict links", "pair"

    name: Literal["link"] = "link"


class GraphTask(TaskSettings):
    label, level, target = "Classify graphs", "graph", "classes"

    name: Literal["graph"] = "graph"
    readout: Literal["sum", "mean", "max"] = setting("sum", "Readout", "How a graph's node states become one vector.")
    folds: int = setting(5, "Folds", "Each graph is tested once, by a network that never saw it.", ge=2, le=20)
    graphs_per_step: int = setting(32, "Graphs per step", "How many graphs a mini-batch holds.", ge=1, le=100_000)


class EmbedTask(TaskSettings):
    label, level = "Embed, no labels", "node"

    name: Literal["embed"] = "embed"
    objective: Literal["infomax", "walk"] = setting(
        "infomax",
        "Objective",
        "Tell the graph from one with shuffled features, or place nodes near those met on random walks.",
        labels={"infomax": "Deep Graph Infomax", "walk": "random walks"},
    )
    walk_length: int = setting(8, "Walk length", "Steps in a random walk, for the walk objective.", ge=1, le=40)

    @property
    def learns_from_edges(self) -> bool:
        return self.objective == "walk"


AnyTask = NodeTask | RegressionTask | LinkTask | GraphTask | EmbedTask
TASKS: dict[str, type[TaskSettings]] = {kind.model_fields["name"].default: kind for kind in AnyTask.__args__}
