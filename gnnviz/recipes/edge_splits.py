"""Which of a graph's edge records are trained on and which are held out: at random, by time, or as the data says."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gnnviz.caching import cached
from gnnviz.graphs import Graph, Part
from gnnviz.graphs.periods import periods
from gnnviz.recipes.recipe import Recipe, Split
from gnnviz.recipes.splits import random_parts, strata
from gnnviz.recipes.tasks import TaskSettings


@dataclass(frozen=True, eq=False)
class EdgeSplit:
    """Arrays have a row for each record."""

    parts: np.ndarray  # unused, if the task asks nothing about it. Records that are one question share a part
    stages: np.ndarray  # when it arrives: with the training, the validation or the test edges
    timed: bool

    def seen(self, phase: Part) -> np.ndarray:
        """The records that carry messages in a phase: the training ones, and by time any from an earlier phase."""
        return self.stages <= (Part.VALIDATION if self.timed and phase == Part.TEST else Part.TRAIN)


def record_times(graph: Graph) -> np.ndarray:
    """A record without a time counts as the earliest."""
    times = graph.records.times
    return np.full(graph.num_records, -np.inf) if times is None else np.where(np.isnan(times), -np.inf, times)


def edge_split(graph: Graph, recipe: Recipe) -> EdgeSplit:
    return _edge_split(graph, recipe.task, recipe.split, recipe.split_seed)


@cached(4)
def _edge_split(graph: Graph, task: TaskSettings, split: Split, seed: int) -> EdgeSplit:
    table, question = task.seen(graph).records, task.questions(graph)
    asked, count = question >= 0, question.max(initial=-1) + 1
    if split.split == "time":
        times = record_times(graph)
        firsts = task.first_times(graph)
        cuts = time_cuts(firsts, split)
        stages, of_question = (np.searchsorted(cuts, each, side="right") + Part.TRAIN for each in (times, firsts))
    elif split.split == "public" and table.parts is not None:
        of_question = np.full(count, len(Part))
        np.minimum.at(of_question, question[asked], np.where(table.parts, table.parts, len(Part))[asked])
        of_question %= len(Part)
    else:
        groups = np.zeros(count, dtype=int)
        if task.level == "edge" and table.target:
            groups[question[asked]] = strata(table.target)[asked]
        of_question = random_parts(groups, split, np.random.default_rng(seed))
    parts = np.append(of_question, Part.UNUSED)[question].astype(np.int8)
    return EdgeSplit(parts, stages if split.split == "time" else parts.clip(min=Part.TRAIN), split.split == "time")


def time_cuts(times: np.ndarray, split: Split) -> np.ndarray:
    """The times at which validation and testing begin. Equal times stay together, and no part that has a share is empty.

    The parts' sizes are round numbers, so that a few later edges seldom move a cut.
    """
    ordered, levels = np.append(np.sort(times), np.inf), np.append(np.unique(times), np.inf)
    step, last = 10 ** int(np.log10(max(len(times) / 50, 1))), len(levels) - 1
    shares = np.array([split.train_share, split.train_share + split.validation_share])
    counts = (np.round(shares * len(times) / step) * step).astype(int).clip(max=len(times))
    first, second = np.searchsorted(levels, ordered[counts])
    validated, tested = int(split.validation_share > 0), int(shares[1] < 1 - 1e-9)
    second = min(max(second, 1 + validated), last - 1) if tested else last
    return levels[[max(min(first, second - 1), 1) if validated else second, second]]


def described_cuts(graph: Graph, split: EdgeSplit) -> str:
    """When the held-out parts of a split by time begin, as a sentence."""
    spans, times = graph.edge_table and periods(graph.edge_table), record_times(graph)
    starts = {name: times[split.stages == Part[name.upper()]] for name in ("validation", "test")}
    said = [
        f"{name} edges from {spans.written((each.min(), each.min()))}"
        for name, each in starts.items()
        if spans and len(each)
    ]
    return f"It has {' and '.join(said)}, and no phase sees a later edge." if split.timed and said else ""
