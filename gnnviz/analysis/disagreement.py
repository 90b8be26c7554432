"""Where two runs on the same nodes part ways: in their classes, their numbers, or failing those their embeddings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from gnnviz.analysis import embeddings, projection
from gnnviz.analysis.predictions import PART_NAMES
from gnnviz.graphs import Part, Target, TargetKind
from gnnviz.runs import Run, Snapshot

# Neighbourhoods in two embeddings are compared among at most this many nodes, as the work is quadratic.
COMPARED_NODES = 3000


@dataclass(frozen=True, eq=False)
class Disagreement:
    """Where two runs differ. Arrays have a row for each node, or for each graph of a set."""

    kind: TargetKind | Literal["neighbours"]
    # 1 or 0 for classes, B − A for numbers, and else the share of nearest neighbours not shared. NaN if not compared.
    amount: np.ndarray
    rows: np.ndarray  # those on which they differ: the largest difference first, or for classes the test set
    predicted: tuple[np.ndarray, ...] = ()  # by each run, as the target holds its values
    tested: np.ndarray | None = None  # which rows both runs held out for the test


def comparable(a: Run, b: Run) -> bool:
    """Whether two runs are on the same nodes.

    Edges may differ, so that a graph can be set against an edited or a shuffled copy.
    """
    one, other = a.dataset, b.dataset
    if one.digest == other.digest:
        return True
    same_members = one.many == other.many and np.array_equal(one.membership, other.membership)  # type: ignore[arg-type]
    kin = _about(one.target) == _about(other.target) and one.graph.feature_names == other.graph.feature_names
    return same_members and kin and np.array_equal(one.graph.ids, other.graph.ids)


def _about(target: Target | None) -> Any:
    return target and (target.name, target.classes)


def _predicted(run: Run, snapshot: Snapshot) -> np.ndarray | None:
    return run.result.get("probe") if snapshot.output is None else snapshot.predicted


def points(run: Run, snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """Some rows, ascending, and their vectors in the run's usual layer. A set's rows are graphs, unless it is trimmed."""
    rows, states = snapshot.held(embeddings.usual_layer(run))
    if snapshot.rows is None:
        states = embeddings.of_points(run, states)
        rows = np.arange(len(states))
    some = projection.sample_rows(len(rows))
    return rows[some], states[some]


def between(a: Run, b: Run, snapshots: tuple[Snapshot, Snapshot]) -> Disagreement:
    """The disagreement of two runs that are ``comparable``."""
    first, second = _predicted(a, snapshots[0]), _predicted(b, snapshots[1])
    target = a.dataset.target
    if first is None or second is None or target is None:
        return _by_neighbours(a, b, snapshots)
    tested = target.known & (a.parts == Part.TEST) & (b.parts == Part.TEST)
    if target.kind == "classes":
        rows = np.flatnonzero(first != second)
        rows = rows[np.argsort(~tested[rows], kind="stable")]
        return Disagreement("classes", (first != second).astype(float), rows, (first, second), tested)
    amount = second.astype(float) - first
    rows = np.argsort(-np.abs(amount), kind="stable")[: np.count_nonzero(amount)]
    return Disagreement("numbers", amount, rows, (first, second), tested)


def _by_neighbours(a: Run, b: Run, snapshots: tuple[Snapshot, Snapshot]) -> Disagreement:
    held = [points(run, snapshot) for run, snapshot in zip((a, b), snapshots, strict=True)]
    shared = np.intersect1d(held[0][0], held[1][0])
    shared = shared[:: 1 + max(len(shared) - 1, 0) // COMPARED_NODES]
    amount, count = np.full(a.dataset.graph.num_nodes, np.nan), min(embeddings.NEIGHBOURS, len(shared) - 1)
    if count > 0:
        first, second = (
            embeddings.nearest_rows(vectors[np.searchsorted(rows, shared)], count) for rows, vectors in held
        )
        amount[shared] = 1 - (first[:, :, None] == second[:, None, :]).sum(axis=(1, 2)) / count
    return Disagreement("neighbours", amount, np.argsort(-amount, kind="stable")[: np.count_nonzero(amount > 0)])


def summary(found: Disagreement, run: Run) -> str:
    """How much two runs differ, in a sentence."""
    unit, target = "graphs" if run.dataset.many else "nodes", run.dataset.target
    if not len(found.rows):
        return f"They agree on all {unit}." if np.isfinite(found.amount).any() else "They keep no nodes in common."
    if found.kind == "neighbours":
        compared = np.isfinite(found.amount)
        among = f", among a sample of {compared.sum():,}" * (not compared.all())
        return f"A node keeps {1 - np.nanmean(found.amount):.0%} of its nearest in the embedding from A to B{among}."
    assert target is not None and found.tested is not None
    if found.kind == "numbers":
        errors, tested = [np.abs(each - target.values)[found.tested] for each in found.predicted], found.tested.sum()
        closer = f" Of {tested:,} that both tested on, A is closer on {np.less(*errors).sum():,}." * bool(tested)
        return f"Their predictions differ by {np.abs(found.amount).mean():,.3g} on average.{closer}"
    said = f"They disagree on {len(found.rows):,} of {len(found.amount):,} {unit}."
    if len(tested_rows := found.rows[found.tested[found.rows]]):
        right_a, right_b = ((each == target.values)[tested_rows].sum() for each in found.predicted)
        said += f" Both were tested on {len(tested_rows):,} of those: A has {right_a:,} right and B {right_b:,}."
    return said


def columns(found: Disagreement, a: Run, b: Run, most: int | None = None) -> dict[str, np.ndarray]:
    """The rows that differ, in the user's own terms."""
    dataset, rows = a.dataset, found.rows[:most]
    table = {"graph": rows} if dataset.many else {"id": dataset.graph.ids[rows]}
    if found.kind == "neighbours" or (target := dataset.target) is None or a.parts is None or b.parts is None:
        return table | {"neighbours shared": 1 - found.amount[rows]}
    first, second = PART_NAMES[a.parts[rows]], PART_NAMES[b.parts[rows]]
    return table | {
        "split": np.where(first == second, first, first + " / " + second),
        "true": target.labels(target.values[rows]),
        **{name: target.labels(each[rows]) for name, each in zip("AB", found.predicted, strict=True)},
    }
