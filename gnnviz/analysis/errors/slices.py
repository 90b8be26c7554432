"""A run's score on each slice of a facet, and which slices are worst."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gnnviz.analysis.cases import Cases
from gnnviz.analysis.errors.facet import Facet
from gnnviz.analysis.errors.facets import facets_of
from gnnviz.runs import Run
from gnnviz.scoring.estimates import CONFIDENCE, Estimate
from gnnviz.scoring.metrics import METRIC_NAMES, format_score, metric_of

# The search for the worst slices goes through so many columns. Any other can be asked for.
SEARCHED_COLUMNS = 30
_FEWEST_FOR_A_CONTRAST = 10


@dataclass(frozen=True, eq=False)
class Slice:
    key: str  # of its facet
    facet: Facet
    code: int
    rows: np.ndarray
    metric: str
    estimate: Estimate
    overall: float  # the same score on all the rows that were cut

    @property
    def label(self) -> str:
        return self.facet.labels[self.code]

    def shortfall(self, estimate: Estimate | None = None) -> float:
        """By how much even the kind end of its interval is worse than the whole. So a tiny slice can't lead by luck."""
        estimate = estimate or self.estimate
        if metric_of(self.metric).error:
            return estimate.low / (self.overall or 1) - 1
        return self.overall - estimate.high


def slice_metrics(cases: Cases, facet: Facet) -> tuple[str, ...]:
    """The scores to try on a slice, in order. R² would measure each slice against its own spread, so MAE stands in."""
    if cases.ranked:
        return (cases.metric,)
    if cases.classes is None:
        return ("rmse" if cases.metric == "rmse" else "mae",)
    return ("accuracy",) if facet.of_labels or not cases.graded else (cases.metric, "accuracy")


def slices_of(cases: Cases, rows: np.ndarray, key: str, facet: Facet) -> list[Slice]:
    """The slices that hold any of the ``rows``, in the facet's own order."""
    metrics, whole = slice_metrics(cases, facet), cases.predictions.take(rows)
    overall = {metric: whole.score(metric) for metric in metrics}
    ordered = rows[np.argsort(facet.codes[rows], kind="stable")]
    found = []
    for members in filter(len, np.split(ordered, np.flatnonzero(np.diff(facet.codes[ordered])) + 1)):
        judged = cases.predictions.take(members)
        metric, estimate = next((metric, each) for metric in metrics if (each := judged.estimate(metric)))
        found.append(Slice(key, facet, int(facet.codes[members[0]]), members, metric, estimate, overall[metric] or 0))
    return found


def _searched(run: Run) -> Iterator[str]:
    """The keys of the graph's own facets, and of its first columns. Anonymous features and words are passed over."""
    keys, graph = facets_of(run), run.dataset.graph.records if run.recipe.task.level == "edge" else run.dataset.graph
    yield from (key for key in keys if not key.startswith("column:"))
    names = [
        *graph.columns,
        *(name for name in graph.feature_names if len(graph.feature_names) <= SEARCHED_COLUMNS and "=" not in name),
    ]
    yield from islice((key for name in dict.fromkeys(names) if (key := f"column:{name}") in keys), SEARCHED_COLUMNS)


def worst_slices(run: Run, cases: Cases, rows: np.ndarray) -> list[Slice]:
    """The slices of every facet that cuts these rows at all, worst first."""
    by_facet = (slices_of(cases, rows, key, facets_of(run)[key]()) for key in _searched(run))
    return sorted((one for each in by_facet if len(each) > 1 for one in each), key=lambda one: -one.shortfall())


def sentence(cases: Cases, slices: Sequence[Slice], part: str) -> str:
    """The worst of the slices against the best of its facet, if it is worse than luck would make the worst of so many."""
    confidence = 1 - (1 - CONFIDENCE) / max(len(slices) / 2, 1)
    for worst in sorted(slices, key=lambda one: -one.shortfall())[:5]:
        if worst.shortfall(cases.predictions.take(worst.rows).estimate(worst.metric, confidence)) > 0:
            break
    else:
        return f"No slice of the {part} {cases.unit}s is clearly worse than the whole."
    metric, name = worst.metric, METRIC_NAMES[worst.metric]

    def written(value: float) -> str:
        return f"{value:.0%}" if metric_of(metric).percent else format_score(metric, value)

    kin = [
        one
        for one in slices
        if (one.key, one.metric) == (worst.key, metric) and len(one.rows) >= _FEWEST_FOR_A_CONTRAST
    ]
    best = max(
        (one for one in kin if one is not worst),
        key=lambda one: metric_of(metric).sign * one.estimate.value,
        default=None,
    )
    contrast = (
        f"{written(best.estimate.value)} on those {best.facet.clauses[best.code]}"
        if best
        else f"{written(worst.overall)} on all"
    )
    counted = f"{len(worst.rows):,} {part} {cases.unit}{'s' * (len(worst.rows) > 1)}"
    return (
        f"{name[0].upper()}{name[1:]} is {written(worst.estimate.value)} on the {counted} "
        f"{worst.facet.clauses[worst.code]}, and {contrast}."
    )
