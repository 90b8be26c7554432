"""What every built-in graph has in common."""

from __future__ import annotations

from typing import ClassVar

from gnnviz.graphs.dataset import Dataset
from gnnviz.graphs.graph import Graph
from gnnviz.settings import Settings

SEED = "Another seed gives another graph of the same kind."


class Builtin(Settings):
    """The settings of a graph that gnnviz makes itself."""

    name: ClassVar[str]
    about: ClassVar[str]

    def graph(self) -> Graph:
        raise NotImplementedError

    @property
    def reference(self) -> str:
        """The text that loads this graph again, such as ``ring:nodes=12``."""
        changed = ",".join(f"{key}={value}" for key, value in self.model_dump(exclude_defaults=True).items())
        return f"{self.name}:{changed}" if changed else self.name

    def dataset(self) -> Dataset:
        return Dataset(self.reference, self.graph(), about=self.about, origin=self.name)
