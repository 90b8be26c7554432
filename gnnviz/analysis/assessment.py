"""How far a run's score can be believed: its interval, the baselines beside it, and what a reader must be told."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np
import scipy.sparse as sp

from gnnviz.analysis.cases import Cases, cases_of
from gnnviz.baselines import LABELS, Baseline
from gnnviz.caching import cached
from gnnviz.graphs import Part
from gnnviz.phrases import counted
from gnnviz.recipes.edge_splits import edge_split
from gnnviz.runs import Run
from gnnviz.scoring.estimates import Estimate, Predictions
from gnnviz.scoring.groups import by_member, mean_estimate
from gnnviz.scoring.metrics import METRIC_NAMES, format_score, is_uneven, metric_of

# A score whose interval is wider than this, of its range from 0 to 1, says little.
_WIDE = 0.25
_PERFECT = 0.995
_MOSTLY = 0.6


@dataclass(frozen=True)
class Assessment:
    """Of one run, or as means over runs that differ only in their seed."""

    metric: str
    scores: dict[str, float | None]  # on the test set
    intervals: dict[str, tuple[float, float]]  # each score's 95% interval on one test set
    baselines: dict[str, float]  # each cheap method's test score, by the same metric and on the same split
    cautions: list[str]  # the gravest first


def estimates(run: Run) -> dict[str, Estimate]:
    """Each of a finished run's test scores with its interval."""
    return _estimates(run, tuple(run.status.scores.items()))


@cached(32)
def _estimates(run: Run, scores: tuple[tuple[str, float | None], ...]) -> dict[str, Estimate]:
    if not scores or (cases := cases_of(run)) is None:
        return {}
    tested = cases.predictions.take(cases.rows(Part.TEST))
    members = tested_members(run).values()
    estimate = partial(mean_estimate, members) if members else tested.estimate
    found = {name: (estimate(name), score) for name, score in scores if score is not None and name != "fold_std"}
    return {name: each.moved_to(score) for name, (each, score) in found.items() if each}


def tested_members(run: Run) -> dict[str, Predictions]:
    """If the run learned several targets, each one's predictions on the test set."""
    group = run.dataset.target and run.dataset.target.group
    if not group or "each" not in run.result or run.parts is None:
        return {}
    rows = np.flatnonzero(run.parts == Part.TEST)
    return by_member(group, run.result["each"][rows], rows)


def written_test(run: Run, name: str | None = None) -> str:
    """A test score, by default the metric, with its interval."""
    name, metric = name or run.metric, run.metric
    found = estimates(run).get(name)
    return (
        found.written(name) if found else format_score(metric if name == "fold_std" else name, run.status.scores[name])
    )


def mean_baselines(by_seed: Iterable[Sequence[Baseline]]) -> dict[str, float]:
    """Each baseline's mean test score."""
    scores: dict[str, list[float]] = {}
    for baseline in (one for each in by_seed for one in each):
        if baseline.test is not None:
            scores.setdefault(baseline.name, []).append(baseline.test)
    return {name: round(fmean(found), 6) for name, found in scores.items()}


def better_baseline(metric: str, score: float | None, baselines: Mapping[str, float]) -> str | None:
    """The name of the best of the baselines, if this score is no better."""
    sign = metric_of(metric).sign
    name = max(baselines, key=lambda each: sign * baselines[each], default=None)
    return None if name is None or score is None or sign * score > sign * baselines[name] + 1e-6 else name


def unbeaten(subject: str, metric: str, score: float | None, baselines: Mapping[str, float]) -> str | None:
    """A sentence on the best of the baselines, if this score is no better."""
    if (name := better_baseline(metric, score, baselines)) is None:
        return None
    theirs, ours = (format_score(metric, each) for each in (baselines[name], score))
    return (
        f"{subject} doesn't beat a cheap baseline: its test {METRIC_NAMES[metric]} is {ours}, and that of "
        f"{LABELS[name]} is {theirs}."
    )


def assess(runs: Sequence[Run], baselines: Iterable[Sequence[Baseline]] = ()) -> Assessment:
    """The assessment of finished runs of one recipe, with the ``baselines`` of each."""
    first, metric, means = runs[0], runs[0].metric, mean_baselines(baselines)

    def mean(values: Iterable[float | None]) -> float | None:
        return fmean(known) if (known := [value for value in values if value is not None]) else None

    scores = {name: mean(run.status.scores.get(name) for run in runs) for name in first.status.scores}
    by_run = [estimates(run) for run in runs]
    ends = {name: np.mean([(e[name].low, e[name].high) for e in by_run if name in e], axis=0) for name in by_run[0]}
    cautions = [unbeaten(first.recipe.model.label, metric, scores.get(metric), means)]
    cautions += [str(note) for note in first.dataset.notes if note.code in ("leak", "left_out_leaks")]
    if cases := cases_of(first):
        cautions += _doubts(cases, by_run[0].get(metric), means)
    if cases and cases.unit == "answer" and (share := _inverted_share(first)) > _MOSTLY:
        cautions.append(
            f"{share:.0%} of the test triples are in training the other way round, under a relation that mirrors theirs. "
            "That flatters the score. Leave out one of each pair of inverse relations."
        )
    intervals = {
        name: (float(low), float(high)) for name, (low, high) in ends.items() if np.isfinite([low, high]).all()
    }
    return Assessment(metric, scores, intervals, means, list(filter(None, cautions)))


def _inverted_share(run: Run) -> float:
    """The share of the test triples whose reverse was trained on, by the one relation that most often has it."""
    graph, parts = run.dataset.graph, edge_split(run.dataset.graph, run.recipe).parts
    if (types := graph.records.types) is None or not graph.directed or not (tested := parts == Part.TEST).any():
        return 0
    (heads, tails), trained = graph.records.ends, parts == Part.TRAIN
    pairs = np.unique(
        np.r_[(heads * graph.num_nodes + tails)[tested], (tails * graph.num_nodes + heads)[trained]],
        return_inverse=True,
    )[1]
    shape = (pairs.max() + 1, len(types.names))
    asked, known = (
        sp.csr_array((np.ones(len(rows)), (rows, types.codes[kept])), shape)
        for rows, kept in zip(np.split(pairs, [tested.sum()]), (tested, trained), strict=True)
    )
    return float((asked.T @ known.sign()).max(axis=1).sum() / tested.sum())


def _doubts(cases: Cases, estimate: Estimate | None, baselines: Mapping[str, float]) -> Iterator[str]:
    tested, metric, target = cases.predictions.take(cases.rows(Part.TEST)), cases.metric, cases.target
    if not len(tested.truth):
        return
    name, size = METRIC_NAMES[metric], counted(len(tested.truth), cases.unit)
    if estimate is None:
        yield f"The test set of {size} has only one {'class' if cases.classes else 'value'}, so it has no {name}."
        return
    several = target is not None and target.group is not None and len(target.group.names) > 1
    if cases.classes and not several and np.ptp(tested.predicted) == 0 and np.ptp(tested.truth) > 0:
        yield f"Every test {cases.unit} is predicted to be '{cases.classes[tested.predicted[0]]}'."
    if metric == "accuracy" and target is not None and is_uneven(target):
        share = np.bincount(tested.truth).max() / len(tested.truth)
        yield f"One class makes up {share:.0%} of the test set, so accuracy says little of the others."
    if estimate.high - estimate.low > _WIDE * (2 * estimate.value if metric_of(metric).error else 1):
        if metric_of(metric).ranks and cases.classes and cases.unit != "pair" and not several:
            size += f", {np.sum(tested.truth == tested.rare):,} of them '{cases.classes[tested.rare]}'"
        span = f"anywhere from {estimate.span(metric)}" if len(tested.truth) > 1 else "anything"
        yield f"The test set has only {size}, so the true {name} may be {span}."
    if not cases.dataset.origin and not metric_of(metric).error and baselines.get("trees", 0) >= _PERFECT:
        yield "The features alone give a near-perfect score. Check that no combination of them restates the target."
