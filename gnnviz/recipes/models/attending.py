"""What the models that attend with several heads have in common."""

from __future__ import annotations

from gnnviz.graphs import Dataset
from gnnviz.recipes.models.base import GraphSize, OneHopSettings
from gnnviz.recipes.tasks import TaskSettings
from gnnviz.settings import Values, setting


class AttendingSettings(OneHopSettings):
    heads: int = setting(
        8, "Heads", "Independent attention patterns in a hidden layer, side by side.", usual=(1, 2, 4, 8), ge=1, le=32
    )
    output_heads: int = setting(
        1, "Output heads", "Heads of the last layer, which are averaged.", usual=(1, 2, 4, 8), ge=1, le=32
    )
    attention_dropout: float = setting(
        0.6,
        "Attention dropout",
        "The share of attention weights zeroed at each step.",
        usual=(0, 0.2, 0.4, 0.6, 0.8),
        ge=0,
        le=0.95,
    )

    @property
    def uses_weights(self) -> bool:
        return False

    @property
    def hidden_width(self) -> int:
        return self.heads * self.width

    @classmethod
    def defaults(cls, dataset: Dataset) -> Values:
        return {"width": 8, "heads": 4, "activation": "elu", "dropout": 0.2, "attention_dropout": 0.1}

    @classmethod
    def task_defaults(cls, task: TaskSettings) -> Values:
        """Attention is dropped out, and heads are many and narrow, only where labels are few."""
        few_labels = task.level == "node" and task.target == "classes"
        return {} if few_labels else {"width": 16, "heads": 4, "attention_dropout": 0}

    @classmethod
    def modern_defaults(cls) -> Values:
        return {"width": 16, "heads": 4, "attention_dropout": 0}

    def message_work(self) -> float:
        return 3 * self.hidden_width + 220 * self.heads

    def graph_size(self, nodes: int) -> GraphSize:
        return GraphSize(message=28 + 4 * (self.heads + self.output_heads))
