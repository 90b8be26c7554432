"""What every model says of itself without torch: settings, equation, defaults, memory and refusals."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator
from pydantic.fields import FieldInfo

from gnnviz.graphs import Dataset, Graph
from gnnviz.recipes.models.network import NetworkSettings
from gnnviz.recipes.tasks import TaskSettings
from gnnviz.settings import Values, setting

BATCH_SIZE_HELP = "Computation graphs in one step. 0 takes all in one step."
SAMPLES_HELP = (
    "Neighbours drawn for a node in training, nearest hop first, such as 10,25. The last repeats; 0 takes all."
)
USUAL_BATCH_SIZES = (64, 256, 1024, 4096)
USUAL_SAMPLES = (1, 2, 5, 10, 25)

Samples = tuple[Annotated[int, Field(ge=0, le=1000)], ...]


@dataclass(frozen=True)
class LayerSize:
    """How many floats a layer takes."""

    weights: int
    inner: int  # for a node, in passing
    outputs: int  # for a node
    edge: int = 0  # for a message, in training
    states: int = 1  # how many arrays as large as its output it keeps for the gradient


@dataclass(frozen=True)
class GraphSize:
    """How many bytes a model's layers keep of a graph: its matrix, and the operators that they make of it."""

    message: int = 28
    node: int = 0
    preparing: float = 0  # in all, while those are made


class ModelSettings(NetworkSettings):
    """A model, apart from its layer. A subclass gives its ``label``, the first two facts below, a ``name`` and an ``equation``.

    The rest has defaults that suit a layer of one weight matrix and one operator.
    """

    about: ClassVar[str]
    layer: ClassVar[str]  # its ``Layer`` as "module:Class", imported only where a network is built
    # What a layer reads to compute one node: that node alone, its neighbours too, or any part of the graph.
    reach: ClassVar[Literal["node", "neighbours", "graph"]] = "graph"
    uses_direction: ClassVar[bool] = True
    wrapped: ClassVar[bool] = True  # it gets the modern network by default, on a graph that suits that
    reads_edge_features: ClassVar[bool] = False  # its layer has ``take_edge_features``
    reads_relations: ClassVar[bool] = False  # its layer has ``take_relations``
    takes_sparse: ClassVar[bool] = True  # or else its layer spreads sparse features out
    shrinkable: ClassVar[tuple[str, ...]] = ("width",)  # the settings to suggest lowering when memory is short

    name: str
    batch_size: int = setting(0, "Batch size", BATCH_SIZE_HELP, usual=USUAL_BATCH_SIZES, ge=0, le=1_000_000)

    @classmethod
    def settings(cls) -> dict[str, FieldInfo]:
        """The fields that a user may set, with those of mini-batches after the layer's own."""
        return dict(
            sorted(super().settings().items(), key=lambda item: {"samples": 1, "batch_size": 2}.get(item[0], 0))
        )

    @classmethod
    def defaults(cls, dataset: Dataset) -> Values:
        """The values of any settings that suit it on this dataset. Published set-ups and the task override them."""
        return {}

    @classmethod
    def modern_defaults(cls) -> Values:
        """The values that it takes in a modern network, in place of that network's own defaults."""
        return {}

    @classmethod
    def task_defaults(cls, task: TaskSettings) -> Values:
        """The values that it needs in place of this task's own defaults."""
        return {}

    @property
    def uses_weights(self) -> bool:
        """Whether the layer reads edge weights. If not, it is given a graph whose weights are all 1."""
        return True

    @property
    def fanouts(self) -> tuple[int, ...]:
        """How many neighbours training draws at each hop from the node being computed. 0 takes them all."""
        return (0,) * self.depth

    @property
    def trains_on_blocks(self) -> bool:
        """Whether a step of training reads only a part of the graph, which it draws anew."""
        return self.reach != "graph" and (self.batch_size > 0 or any(self.fanouts))

    @property
    def own_decay(self) -> float | None:
        """The weight decay of its layers, if that isn't the training's."""
        return None

    def edge_equation(self) -> str:
        """Its ``equation`` when it reads the edges' features e."""
        return self.equation()

    def absence(self) -> str | None:
        """Why its layer can't be built in this process, if it can't."""
        return None

    def message_work(self) -> float:
        """About how long a layer takes over one message, in the time that GCN takes for one channel of it."""
        return 0 if self.reach == "node" else self.width

    def layer_size(self, in_width: int, width: int, last: bool) -> LayerSize:
        """The memory of one layer, for ``recipes.footprint``."""
        return LayerSize(in_width * width, width, width)

    def on_relations(self, size: LayerSize, relations: int) -> LayerSize:
        """That memory on a graph with so many relations, if it ``reads_relations``."""
        return size

    def graph_size(self, nodes: int) -> GraphSize:
        """The memory of its operators on a graph of so many nodes."""
        return GraphSize()

    def refusal(self, graph: Graph, *, inductive: bool) -> str | None:
        """Why it can't be trained on this graph, if it can't. An ``inductive`` run is tested on unseen nodes."""
        return None

    def transfer_refusal(self, trained: Graph, other: Graph) -> str | None:
        """Why it can't predict on ``other`` after training on ``trained``, if it can't."""
        return None

    def size_refusal(self, nodes: int, needed: float, room: float) -> str | None:
        """Why a graph is too large for it on any device, if it is. The run needs so many bytes, of this much room."""
        return None

    def remarks(self, graph: Graph) -> list[str]:
        """Sentences on what these settings leave out, or fail to do, on this graph."""
        return []

    def divergence_advice(self) -> list[str]:
        """Clauses that complete "To steady it, …", for a run whose loss has exploded."""
        return []


class OneHopSettings(ModelSettings):
    """A model whose layer hears from one hop away, so that a mini-batch needs only its own neighbourhoods."""

    reach = "neighbours"

    samples: Samples = setting((0,), "Neighbours sampled", SAMPLES_HELP, usual=USUAL_SAMPLES, min_length=1)

    @field_validator("samples", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return str(value).replace(",", " ").split() if isinstance(value, str | int) else value

    @property
    def fanouts(self) -> tuple[int, ...]:
        return (*self.samples, *self.samples[-1:] * self.depth)[: self.depth]
