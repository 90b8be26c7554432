"""The options of the Errors view, and the cases that they pick out."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from gnnviz.analysis import disagreement
from gnnviz.analysis.cases import Cases, cases_of
from gnnviz.analysis.errors import facets
from gnnviz.analysis.errors.calibration import calibration
from gnnviz.analysis.errors.listings import worst_first
from gnnviz.analysis.predictions import PART_NAMES
from gnnviz.caching import cached
from gnnviz.graphs import Part
from gnnviz.phrases import counted
from gnnviz.runs import Run
from gnnviz.views.board import Changes, tall
from gnnviz.views.view import Options

Section = Literal["slices", "confusion", "calibration", "suspects"]
PartName = Literal["validation", "test", "train"]
Listed = Literal["mistakes", "all", "focus", "selected"]
Focus = tuple[str, int]  # the key of a facet, and the code of one of its slices

RESERVED = 262  # the pixels of the page that aren't its pictures
HEIGHT = tall(RESERVED)
# A click selects at most so many nodes, the worst first.
MOST_SELECTED = 5000


class ErrorOptions(Options):
    per_run = ("part", "by", "focus", "listed", "threshold", "cases_page", "slices_page", "suspects_page")

    section: Section = "slices"
    part: PartName | None = None  # None is validation, where there is any
    by: str = "worst"  # or the key of a facet
    threshold: Annotated[float, Field(ge=0, le=1)] | None = None  # for the rare class; None is the run's own
    focus: Focus | None = None
    listed: Listed = "mistakes"
    cases_search: str = ""
    cases_page: PositiveInt = 1
    slices_search: str = ""
    slices_page: PositiveInt = 1
    suspects_search: str = ""
    suspects_page: PositiveInt = 1


@dataclass(frozen=True, eq=False)
class Subject:
    """The rows of one part at one epoch, and the run that they are compared with."""

    run: Run
    cases: Cases
    part: Part
    rows: np.ndarray
    other: Cases | None = None

    @property
    def part_name(self) -> str:
        return "training" if self.part == Part.TRAIN else PART_NAMES[self.part]

    @property
    def size(self) -> str:
        """Such as "400 validation nodes"."""
        return counted(len(self.rows), f"{self.part_name} {self.cases.unit}")

    def within(self, focus: Focus) -> tuple[np.ndarray, str]:
        """The rows of a slice, and its name. None are left of one that this run lacks."""
        (key, code), cases, classes = focus, self.cases, self.cases.classes or ()
        if key == "confusion" and code < len(classes) ** 2:
            facet = facets.of_confusion(cases)
            name = f"{classes[code // len(classes)]} taken for {classes[code % len(classes)]}"
        elif key == "probability" or key in facets.facets_of(self.run):
            facet = calibration(cases, self.rows).facet if key == "probability" else facets.facets_of(self.run)[key]()
            name = f"{facet.title}: {facet.labels[code]}" if code < len(facet.labels) else ""
        else:
            return self.rows[:0], ""
        return self.rows[facet.codes[self.rows] == code], name

    def selecting(self, rows: np.ndarray) -> Changes:
        return {"selection": tuple(self.cases.dataset.graph.ids[self.cases.nodes(rows)[:MOST_SELECTED]])}

    def focusing(self, focus: Focus) -> Changes:
        """Select a slice's nodes, and list its rows."""
        chosen = self.selecting(worst_first(self.cases, self.within(focus)[0]))
        return {**chosen, "focus": focus, "listed": "focus", "cases_page": 1}


def comparable(run: Run, other: Run) -> bool:
    """Whether both have judged the same rows against the same truth."""
    ours, theirs = cases_of(run), cases_of(other)
    if ours is None or theirs is None or ours.unit != theirs.unit or not disagreement.comparable(run, other):
        return False
    same_pairs = ours.pairs is None or theirs.pairs is None or np.array_equal(ours.pairs, theirs.pairs)
    return same_pairs and (
        ours.unit == "answer" or np.array_equal(ours.predictions.truth, theirs.predictions.truth, equal_nan=True)
    )


@cached(4)
def subject_of(run: Run, cases: Cases, part: Part, threshold: float | None, other: Cases | None) -> Subject:
    """Beside another run, only the rows that both held out count."""
    found = cases.predictions
    if threshold is not None and len(cases.classes or ()) == 2 and cases.graded:
        cases = replace(cases, predictions=replace(found, cutoff=threshold if found.rare else 1 - threshold))
    rows = cases.rows(part)
    if other and part != Part.TRAIN:
        rows = rows[other.parts[rows] > Part.TRAIN]
    return Subject(run, cases, part, rows, other)
