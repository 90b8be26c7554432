"""A recipe: a model, a task, a split, the inputs and the optimiser. Setting names are unique across these groups."""

from __future__ import annotations

from contextlib import suppress
from typing import Literal

from pydantic import Field, SerializeAsAny, ValidationError, field_validator

from gnnviz.exceptions import UnknownModelError
from gnnviz.graphs import Graph
from gnnviz.graphs.edge_inputs import edge_input_names
from gnnviz.graphs.relations import relation_names
from gnnviz.graphs.structure_features import NAMES
from gnnviz.recipes.models import ModelSettings, RecordedSettings, stored_settings
from gnnviz.recipes.models.own_layer import OwnLayerSettings, absent
from gnnviz.recipes.tasks import AnyTask
from gnnviz.settings import Settings, Values, later_setting, setting


class Split(Settings):
    """What is trained on, and what is held out."""

    split: Literal["public", "random", "column", "inductive", "scaffold", "time"] = setting(
        "random",
        "Split",
        "Who is held out: as published, at random within each class, as a column says, at random and absent from "
        "the graph in training, molecules by their ring systems, or the latest edges.",
    )
    split_column: str = setting("", "Split column", "The node column that holds train, val and test.")
    train_share: float = setting(
        0.6,
        "Training share",
        "The share trained on, where the split is not given.",
        usual=(0.05, 0.1, 0.2, 0.4, 0.6),
        ge=0.01,
        le=1,
    )
    validation_share: float = setting(
        0.2, "Validation share", "The share that chooses the best epoch. The rest is the test set.", ge=0, le=0.9
    )
    split_seed: int = later_setting(
        -1, "Split seed", "Fixes the split while the seed changes the rest. −1 follows the seed.", ge=-1, le=2**31 - 1
    )


class Inputs(Settings):
    """How the graph's features and edges reach the network."""

    features: Literal["given", "one-hot", "learned", "structure", "eigenvectors"] = setting(
        "given",
        "Features",
        "What each node starts with: its own features, its identity, or a description of its place in the graph.",
        labels={
            "given": "the graph's own",
            "one-hot": "one-hot ids",
            "learned": "learned ids",
            "structure": "degree and structure",
            "eigenvectors": "Laplacian eigenvectors",
        },
    )
    added_features: Literal["none", "degree", "structure"] = later_setting(
        "none",
        "Added features",
        "What the graph's own features are joined by: the logarithm of the degree, or all the structural ones.",
        labels={"degree": "the degree", "structure": "degree and structure"},
    )
    scaling: Literal["auto", "standard", "rows", "none"] = setting(
        "standard",
        "Scaling",
        "Standardise each numeric column, or make each node's features sum to 1. 'auto' standardises by the training "
        "nodes, takes the logarithm of skewed numbers, and weighs words by TF-IDF. Empty cells take the column's mean.",
        labels={"auto": "to suit each column", "standard": "standardise columns", "rows": "rows sum to 1"},
    )
    edge_weights: Literal["use", "absolute", "ignore"] = setting(
        "use", "Edge weights", "Use the weights as they are, use their absolute values, or treat each as 1."
    )
    direction: Literal["use", "ignore"] = setting(
        "use", "Edge direction", "Send messages only along a directed edge, or both ways."
    )

    edge_features: Literal["use", "ignore"] = later_setting(
        "ignore", "Edge features", "Whether GIN and GAT read the edges' types and features."
    )

    @property
    def added(self) -> tuple[str, ...]:
        """The names of the features that follow the graph's own."""
        return NAMES[: {"none": 0, "degree": 1}.get(self.added_features)] if self.features == "given" else ()

    def kinds(self, graph: Graph) -> tuple[str, ...]:
        """The kinds of node that each get a feature, after the others. None do where they are the classes to predict."""
        if graph.kinds is None or len(graph.kinds.names) < 2 or self.features == "learned":
            return ()
        target = graph.target
        return () if target and set(target.classes or ()) == set(graph.kinds.names) else graph.kinds.names


class Training(Settings):
    """The optimiser, and how long it runs."""

    optimizer: Literal["adam", "adamw", "sgd"] = setting(
        "adam", "Optimiser", "The update rule.", labels={"adam": "Adam", "adamw": "AdamW", "sgd": "SGD with momentum"}
    )
    learning_rate: float = setting(
        0.01,
        "Learning rate",
        "The size of each update.",
        usual=(0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
        ge=1e-6,
        le=1000,
    )
    weight_decay: float = setting(
        5e-4,
        "Weight decay",
        "The L2 penalty that keeps weights small.",
        usual=(0, 1e-5, 1e-4, 5e-4, 1e-3, 1e-2),
        ge=0,
        le=1,
    )
    decayed: Literal["first-layer", "all"] = setting(
        "all", "Decay applies to", "Which layers the penalty applies to.", labels={"first-layer": "first layer"}
    )
    epochs: int = setting(
        200, "Epochs", "The most passes over the training data.", usual=(10, 25, 50, 100, 200, 400), ge=1, le=100_000
    )
    patience: int = setting(
        0,
        "Patience",
        "Stop after this many epochs without progress in validation. 0 never stops early.",
        usual=(5, 10, 25, 50, 100),
        ge=0,
        le=100_000,
    )
    seed: int = setting(0, "Seed", "Fixes the initial weights, the dropout and the split.", ge=0, le=2**31 - 1)


class Recipe(Settings):
    """Everything that decides a run's result, besides the dataset."""

    model: SerializeAsAny[ModelSettings]
    task: AnyTask = Field(discriminator="name")
    split: Split = Split()
    inputs: Inputs = Inputs()
    training: Training = Training()

    @field_validator("model", mode="before")
    @classmethod
    def _registered(cls, value: object) -> object:
        if not (isinstance(value, dict) and isinstance(name := value.get("name"), str)):
            return value
        settings = stored_settings(name)
        if value.get("own_layer"):  # whose class may be absent here, or may have changed its arguments since
            with suppress(ValidationError):
                if settings and issubclass(settings, OwnLayerSettings):
                    return settings.model_validate(value)
            return absent(name).model_validate(value)
        if settings is None:
            raise UnknownModelError(name)
        return settings.model_validate(value)

    @property
    def own(self) -> bool:
        """Whether this describes a user's own model. gnnviz then knows its depth and task, and can't train it."""
        return isinstance(self.model, RecordedSettings)

    @property
    def split_seed(self) -> int:
        """The seed that draws the split."""
        return self.training.seed if self.split.split_seed < 0 else self.split.split_seed

    def edge_inputs(self, graph: Graph) -> tuple[str, ...]:
        """The names of what its layers read of this graph's edges, besides the weights."""
        used = not self.own and self.model.reads_edge_features and self.inputs.edge_features == "use"
        return edge_input_names(self.task.seen(graph)) if used else ()

    def relations(self, graph: Graph) -> tuple[str, ...]:
        """The names of the relations that this graph's messages come by, for a model that tells them apart."""
        return relation_names(self.task.seen(graph), self.inputs.edge_weights == "use", self.task.level == "edge")

    def equation(self, graph: Graph) -> str:
        """Its layer on this graph, in LaTeX."""
        return self.model.edge_equation() if self.edge_inputs(graph) else self.model.equation()

    @property
    def groups(self) -> dict[str, Settings]:
        if self.own:
            return {"model": self.model}
        return {name: getattr(self, name) for name in type(self).model_fields}

    def flat(self) -> Values:
        """Every setting by its own name, as ``make_recipe`` takes them."""
        values = {name: getattr(group, name) for group in self.groups.values() for name in group.settings()}
        return {"model": self.model.name, "task": self.task.name, **values}
