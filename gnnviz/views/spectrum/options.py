"""The choices of the lab's sections, which carry over from one section to the next."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from gnnviz import spectral
from gnnviz.views.view import Options

HIGHEST_ORDER = 30
STEPS = 30
LONGEST_TIME = 20
# The user's curve starts through these points, whose eigenvalues are shares of λmax.
HANDLES = ((0.0, 1.0), (0.15, 0.8), (0.3, 0.2), (0.5, 0.1), (0.7, 0.5), (0.85, 0.2), (1.0, 0.0))

NegativeWeights = Literal["absolute", "none"]
PictureKind = Literal["eigenvector", "cut", "embedding"]
SignalKind = Literal["impulse", "noise", "target", "feature", "hidden"]
FilterKind = Literal["low_pass", "high_pass", "band_pass", "heat", "curve"]
Share = Annotated[float, Field(ge=0)]  # of λmax, so that it suits any graph and any Laplacian


class SpectrumOptions(Options):
    per_graph = ("eigenvector", "kept")

    member: NonNegativeInt = 0  # of a set of graphs
    negative_weights: NegativeWeights = "absolute"
    laplacian: spectral.LaplacianKind = "normalized"

    picture: PictureKind = "eigenvector"
    eigenvector: NonNegativeInt | None = None  # its place among those solved; None is the Fiedler vector

    signal: SignalKind | None = None
    label: NonNegativeInt = 0  # the class that is the signal
    feature: NonNegativeInt = 0
    layer: NonNegativeInt = 0  # of a hidden signal
    channel: NonNegativeInt = 0

    kept: NonNegativeInt | None = None  # the lowest frequencies from which a signal is rebuilt

    filter: FilterKind = "low_pass"
    order: int = Field(2, ge=0, le=HIGHEST_ORDER)
    cutoff: Share = 0.3
    band: tuple[Share, Share] = (0.3, 0.6)
    softness: Share = 0.1
    time: float = Field(3, ge=0, le=LONGEST_TIME)  # of diffusion, in units of about 2 / λmax
    handles: tuple[tuple[float, float], ...] = Field(HANDLES, min_length=2)
    resets: NonNegativeInt = 0  # of the curve: the browser keeps its own handles until this changes

    matrix: spectral.PropagationKind = "symmetric"
    self_loops: bool = True
    steps: int = Field(2, ge=0, le=STEPS)
