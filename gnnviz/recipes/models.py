"""The settings and the equation of each model. Its layer is in ``gnnviz.models``, in the file of the same name."""

from __future__ import annotations

import re
from itertools import groupby
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, field_validator
from pydantic.fields import FieldInfo

from gnnviz.settings import Settings, setting

_ACTIVATIONS = {
    "relu": "ReLU",
    "elu": "ELU",
    "prelu": "PReLU",
    "leaky-relu": "LeakyReLU",
    "tanh": "tanh",
    "none": "none",
}
_BATCH_SIZE = "Computation graphs in one step. 0 takes all in one step."
_SAMPLES = "Neighbours drawn for a node in training, nearest hop first, such as 10,25. The last repeats; 0 takes all."

Samples = tuple[Annotated[int, Field(ge=0, le=1000)], ...]


class Model(Settings):
    label: ClassVar[str]
    about: ClassVar[str]

    name: str
    depth: int = setting(2, "Layers", "How many layers; each passes messages once more.", ge=1, le=64)
    width: int = setting(16, "Width", "Channels in a hidden layer, for each head in GAT.", ge=1, le=4096)
    activation: Literal["relu", "elu", "prelu", "leaky-relu", "tanh", "none"] = setting(
        "relu", "Activation", "The function σ applied between layers.", labels=_ACTIVATIONS
    )
    dropout: float = setting(0.5, "Dropout", "The share of a layer's inputs zeroed at each step.", ge=0, le=0.95)
    input_dropout: bool = setting(
        True, "Drop features too", "Apply dropout to the input features. Suits many redundant ones, such as words."
    )
    batch_size: int = setting(0, "Batch size", _BATCH_SIZE, ge=0, le=1_000_000)

    @classmethod
    def settings(cls) -> dict[str, FieldInfo]:
        """Those of mini-batches come after the layer's own."""
        return dict(
            sorted(super().settings().items(), key=lambda item: {"samples": 1, "batch_size": 2}.get(item[0], 0))
        )

    @property
    def uses_weights(self) -> bool:
        return True

    @property
    def uses_direction(self) -> bool:
        return True

    def equation(self) -> str:
        """The layer in LaTeX, as these settings make it."""
        raise NotImplementedError

    def _activated(self, inner: str) -> str:
        if self.activation == "none":
            return inner
        return rf"\mathrm{{{_ACTIVATIONS[self.activation]}}}\big({inner}\big)"


class Sampled(Model):
    """A model whose layer hears from one hop away, so that a mini-batch needs only its own neighbourhoods."""

    samples: Samples = setting((0,), "Neighbours sampled", _SAMPLES, min_length=1)

    @field_validator("samples", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return str(value).replace(",", " ").split() if isinstance(value, str | int) else value

    @property
    def fanouts(self) -> tuple[int, ...]:
        """The sample size at each hop from the node being computed."""
        return (*self.samples, *self.samples[-1:] * self.depth)[: self.depth]


class Gcn(Sampled):
    label = "GCN"
    about = "Averages each node with its neighbours, with weights fixed by their degrees (Kipf and Welling 2017)."

    name: Literal["gcn"] = "gcn"
    propagation: Literal["symmetric", "mean", "sum", "both-degrees"] = setting(
        "symmetric",
        "Propagation matrix",
        "How neighbours are weighed. A sum makes the signal grow, and dividing by both degrees makes it shrink.",
        labels={
            "symmetric": "symmetric: √D⁻¹ A √D⁻¹",
            "mean": "mean: D⁻¹ A",
            "sum": "sum: A",
            "both-degrees": "D⁻¹ A D⁻¹",
        },
    )
    self_loops: bool = setting(True, "Self-loops", "Count each node as its own neighbour: Ã = A + I.")
    self_term: Literal["none", "learned", "residual"] = setting(
        "none",
        "Own term",
        "Add the node's own state: through learned weights B, or as it is in layers that keep their width.",
        labels={"learned": "learned: H B", "residual": "residual: H"},
    )

    def equation(self) -> str:
        a, d = (r"\tilde A", r"\tilde D") if self.self_loops else ("A", "D")
        matrix = {
            "symmetric": f"{d}^{{-1/2}} {a} {d}^{{-1/2}}",
            "mean": f"{d}^{{-1}} {a}",
            "sum": a,
            "both-degrees": f"{d}^{{-1}} {a} {d}^{{-1}}",
        }[self.propagation]
        own = {"none": "", "learned": " + H B", "residual": " + H"}[self.self_term]
        return "H' = " + self._activated(f"{matrix} H W{own}") + (r",\quad \tilde A = A + I" * self.self_loops)


class Gat(Sampled):
    label = "GAT"
    about = "Learns how much to listen to each neighbour (Veličković 2018)."

    name: Literal["gat"] = "gat"
    heads: int = setting(8, "Heads", "Independent attention patterns in a hidden layer, side by side.", ge=1, le=32)
    output_heads: int = setting(1, "Output heads", "Heads of the last layer, which are averaged.", ge=1, le=32)
    attention_dropout: float = setting(
        0.6, "Attention dropout", "The share of attention weights zeroed at each step.", ge=0, le=0.95
    )
    scoring: Literal["gat", "gatv2"] = setting(
        "gat",
        "Scoring",
        "GATv2 (Brody 2022) lets each node rank its neighbours in its own order.",
        labels={"gat": "GAT", "gatv2": "GATv2"},
    )

    @property
    def uses_weights(self) -> bool:
        return False

    def equation(self) -> str:
        score = {
            "gat": r"\mathrm{LeakyReLU}(a^\top [W h_v \Vert W h_u])",
            "gatv2": r"a^\top \mathrm{LeakyReLU}(W' h_v + W h_u)",
        }[self.scoring]
        update = self._activated(r"\textstyle\sum_u \alpha_{vu} W h_u")
        return rf"h_v' = {update},\quad \alpha_{{vu}} = \mathrm{{softmax}}_u\, {score}"


class Sage(Sampled):
    label = "GraphSAGE"
    about = "Keeps a node's own state apart from a sample of its neighbours', so it scales (Hamilton 2017)."

    name: Literal["sage"] = "sage"
    aggregator: Literal["mean", "sum", "max-pool", "lstm"] = setting(
        "mean", "Aggregator", "How the neighbours' states are combined.", labels={"lstm": "LSTM"}
    )
    samples: Samples = setting((10, 25), "Neighbours sampled", _SAMPLES, min_length=1)
    l2_normalize: bool = setting(True, "L2 step", "Scale each hidden state to length 1.")
    batch_size: int = setting(512, "Batch size", _BATCH_SIZE, ge=0, le=1_000_000)

    @property
    def uses_weights(self) -> bool:
        return self.aggregator in ("mean", "sum")

    def equation(self) -> str:
        gathered = {
            "mean": r"\mathrm{mean}_{u \in S(v)}\, h_u",
            "sum": r"\textstyle\sum_{u \in S(v)} h_u",
            "max-pool": r"\textstyle\max_{u \in S(v)} \mathrm{ReLU}(Q h_u)",
            "lstm": r"\mathrm{LSTM}(h_u : u \in S(v))",
        }[self.aggregator]
        l2 = r",\quad h_v' \leftarrow h_v' / \lVert h_v' \rVert" * self.l2_normalize
        return "h_v' = " + self._activated(rf"W [h_v \,\Vert\, {gathered}]") + l2


class Cheb(Model):
    label = "ChebNet"
    about = "Filters with a polynomial of the Laplacian, so it reaches exactly K hops (Defferrard 2016)."

    name: Literal["cheb"] = "cheb"
    order: int = setting(2, "Order K", "The polynomial's degree, and the hops that one layer reaches.", ge=0, le=20)
    lambda_max: Literal["computed", "2"] = setting(
        "2", "λmax", "The largest eigenvalue, by which the Laplacian is rescaled: computed, or its upper bound of 2."
    )

    @field_validator("lambda_max", mode="before")
    @classmethod
    def _spelled(cls, value: Any) -> Any:
        return "2" if value == 2 else value

    @property
    def uses_direction(self) -> bool:
        return False

    def equation(self) -> str:
        scaled = r"2L/\lambda_{\max} - I" if self.lambda_max == "computed" else "L - I"
        update = self._activated(rf"\textstyle\sum_{{k=0}}^{{{self.order}}} T_k(\tilde L) H W_k")
        return rf"H' = {update},\quad \tilde L = {scaled}"


class Spectral(Model):
    label = "Spectral CNN"
    about = "Learns a gain for each of the graph's own frequencies (Bruna 2014)."

    name: Literal["spectral"] = "spectral"
    basis: int = setting(256, "Basis size", "How many of the lowest eigenvectors are kept.", ge=1, le=20_000)
    gains: Literal["smooth", "free"] = setting(
        "smooth",
        "Filter g",
        "A smooth curve in λ, or one free number for each eigenvector.",
        labels={"smooth": "smooth in λ", "free": "free per eigenvector"},
    )

    @property
    def uses_direction(self) -> bool:
        return False

    def equation(self) -> str:
        gains = r"g(\Lambda)" if self.gains == "smooth" else r"\mathrm{diag}(g)"
        basis = f"U_{{{self.basis}}}"
        return "H' = " + self._activated(rf"{basis}\, {gains}\, {basis}^\top H W") + r",\quad L = U \Lambda U^\top"


class Monet(Sampled):
    label = "MoNet"
    about = "Weighs neighbours by learned Gaussians over their pseudo-coordinates (Monti 2017)."

    name: Literal["monet"] = "monet"
    kernels: int = setting(3, "Kernels", "How many Gaussians a layer has.", ge=1, le=32)
    coordinates: Literal["degrees", "positions"] = setting(
        "degrees", "Pseudo-coordinates", "What describes an edge: its two ends' degrees, or the offset between them."
    )
    kernel_scaling: Literal["softmax", "degree"] = setting(
        "softmax",
        "Kernel scaling",
        "Make each kernel's weights sum to 1 over a neighbourhood, or divide them by the node's degree.",
        labels={"softmax": "sum to 1", "degree": "divide by degree"},
    )

    @property
    def uses_weights(self) -> bool:
        return False

    def equation(self) -> str:
        pseudo = r"(d_v^{-1/2}, d_u^{-1/2})" if self.coordinates == "degrees" else "p_u - p_v"
        update = self._activated(rf"\textstyle\sum_{{j=1}}^{{{self.kernels}}} \sum_u w_j(\mathbf u_{{vu}})\, h_u G_j")
        return rf"h_v' = {update},\quad \mathbf u_{{vu}} = {pseudo}"


class Gin(Sampled):
    label = "GIN"
    about = "Sums neighbours and applies a small MLP, so it can count them (Xu 2019)."

    name: Literal["gin"] = "gin"

    def equation(self) -> str:
        return "h_v' = " + self._activated(r"\mathrm{MLP}((1 + \epsilon) h_v + \textstyle\sum_{u} h_u)")


class Mlp(Model):
    label = "MLP"
    about = "Ignores the edges: the baseline that tells whether the graph helps."

    name: Literal["mlp"] = "mlp"

    def equation(self) -> str:
        return "H' = " + self._activated("H W")


class OwnModel(Model):
    """Stands for a user's own module, in a run that ``gnnviz.Recorder`` made. It is no choice, so ``MODELS`` lacks it."""

    label = "Own model"
    about = "Recorded from a training loop outside gnnviz."

    name: Literal["own"] = "own"
    depth: int = setting(1, "Layers", "How many layers were recorded.", ge=1)
    layers: tuple[str, ...] = ()  # the class of each

    @classmethod
    def settings(cls) -> dict[str, FieldInfo]:
        return {"depth": cls.model_fields["depth"]}

    def equation(self) -> str:
        steps = [(re.sub(r"[^A-Za-z0-9]", "", kind), len(list(repeats))) for kind, repeats in groupby(self.layers)]
        shown = [rf"\text{{{kind}}}" + rf" \times {count}" * (count > 1) for kind, count in steps]
        return r" \to ".join(["X", *(shown if len(shown) <= 4 else [*shown[:2], r"\cdots", shown[-1]])])


AnyModel = Gcn | Gat | Sage | Cheb | Spectral | Monet | Gin | Mlp
MODELS: dict[str, type[Model]] = {kind.model_fields["name"].default: kind for kind in AnyModel.__args__}
