"""A view that was saved from a page, as a deck stores it. It holds no picture, only what one is drawn from."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from gnnviz.views.view import Memory, Options, Projection

MOST_FIGURES = 3

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,63}$")]
RunId = Annotated[str, Field(pattern=r"^[0-9]{8}-[0-9]{6}-[0-9a-f]{8}$")]


class DeckPart(BaseModel):
    """Of a deck."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Figure(DeckPart):
    name: str  # of a canvas on the view's board
    camera: dict[str, float] = Field(default_factory=dict)


class SavedProjection(DeckPart):
    """Embeddings as they lay on screen, which depended on the epochs that were seen before."""

    run: RunId
    name: str
    points: str  # little-endian single precision, row by row, in base64
    dimensions: Literal[2, 3]
    tsne: tuple[int, int, float, int] | None = None

    @classmethod
    def of(cls, run: str, name: str, shown: Projection) -> SavedProjection:
        points = base64.b64encode(shown.points.astype("<f4").tobytes()).decode()
        return cls(run=run, name=name, points=points, dimensions=shown.points.shape[1], tsne=shown.tsne)

    @property
    def projection(self) -> Projection:
        points = np.frombuffer(base64.b64decode(self.points), "<f4").reshape(-1, self.dimensions)
        return Projection(points.astype(float), self.tsne)


class SavedView(DeckPart):
    name: Name  # in ``views.registry``
    options: dict[str, JsonValue] = Field(default_factory=dict)
    about: str  # such as "GAT on karate", for when what it names has gone
    dataset: str = Field(pattern=r"^[0-9a-f]{24}$")
    run: RunId | None = None
    compared: tuple[RunId, ...] = ()
    study: str | None = Field(default=None, pattern=r"^[a-z]+-[0-9a-f]{12}$")
    playable: bool = False  # its board has an epoch slider
    projections: tuple[SavedProjection, ...] = ()
    figures: tuple[Figure, ...] = Field(min_length=1, max_length=MOST_FIGURES)

    @model_validator(mode="after")
    def _readable(self) -> Self:
        """The other options are the view's to check, so that a slide that doesn't fit spoils no other."""
        _ = self.shared, self.memory()
        return self

    @property
    def shared(self) -> Options:
        """Its epoch and its selection."""
        return Options.model_validate(
            {name: self.options[name] for name in Options.model_fields if name in self.options}
        )

    @property
    def runs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, [self.run, *self.compared])))

    def memory(self) -> Memory:
        """A new one, from which the view is drawn as it was saved."""
        return Memory({(one.run, one.name): one.projection for one in self.projections})

    def renamed(self, ids: Mapping[str, str]) -> SavedView:
        """With other ids for its runs and its study."""
        return self.model_copy(
            update={
                "run": self.run and ids[self.run],
                "compared": tuple(ids[run] for run in self.compared),
                "study": self.study and ids[self.study],
                "projections": tuple(
                    one.model_copy(update={"run": ids[one.run]}) for one in self.projections if one.run in ids
                ),
            }
        )
