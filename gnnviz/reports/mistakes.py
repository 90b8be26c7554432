"""Where a run is wrong, for ``gnnviz.errors`` and ``gnnviz errors``."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz import api, notebook
from gnnviz.analysis import folds
from gnnviz.analysis.cases import Cases, cases_of
from gnnviz.analysis.errors import listings, slices
from gnnviz.analysis.errors.calibration import calibration
from gnnviz.analysis.errors.facets import facets_of
from gnnviz.analysis.tables import Table
from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Part
from gnnviz.jobs.work.baselines import second_opinion
from gnnviz.phrases import listed
from gnnviz.runs import Run, Store

if TYPE_CHECKING:
    import pandas as pd

PARTS = {"validation": Part.VALIDATION, "test": Part.TEST, "train": Part.TRAIN}


def _frame(table: Table) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(table)


@dataclass(frozen=True, eq=False)
class ErrorReport:
    """Of one ``part`` of a run's split."""

    run: Run
    part: str
    judged: Cases
    found: list[slices.Slice]
    epoch: int | None = None

    @property
    def _rows(self) -> np.ndarray:
        return self.judged.rows(PARTS[self.part])

    @property
    def summary(self) -> str:
        return slices.sentence(self.judged, self.found, self.part.replace("train", "training"))

    @property
    def calibration_error(self) -> float | None:
        return calibration(self.judged, self._rows).error if self.judged.classes and self.judged.graded else None

    @property
    def slices(self) -> pd.DataFrame:
        """The score of each slice, with its interval."""
        return _frame(listings.slice_table(self.found))

    @property
    def cases(self) -> pd.DataFrame:
        """Every prediction beside the truth, the worst first."""
        return _frame(listings.case_table(self.judged, listings.worst_first(self.judged, self._rows)))

    @cached_property
    def suspect_table(self) -> Table:
        cases = self.judged
        if cases.pairs is not None:
            return {}
        if folds.has_folds(self.run):
            return listings.suspect_table(cases, rows := cases.rows(Part.TEST), cases.predictions.output[rows])[1]
        found = second_opinion(Store().keep(self.run.dataset)).compute()
        return listings.suspect_table(cases, found["rows"], found["output"])[1]

    @property
    def suspects(self) -> pd.DataFrame:
        """The labels that are at odds with a prediction that never saw them, the likeliest errors first."""
        return _frame(self.suspect_table)

    def __repr__(self) -> str:
        return self.summary

    def _repr_mimebundle_(self, **_: object) -> Any:
        by = self.found[0].key if len({each.key for each in self.found}) == 1 else "worst"
        return notebook.bundle_of(self.run, self.summary, "errors", part=self.part, by=by, epoch=self.epoch)


def errors(run: Run | str, part: str | None = None, *, by: str | None = None, epoch: int | None = None) -> ErrorReport:
    """Where a run is wrong: by default on validation, at its best epoch, with the worst slices of any kind first.

    ``by`` is one way to slice, such as "degree", "class" or a column's name.
    """
    run = api.open_run(run) if isinstance(run, str) else run
    if (cases := cases_of(run, run.snapshot(epoch))) is None:
        need = (
            "held nothing out"
            if run.result and run.recipe.task.on_edges
            else "needs labels or links, and must have begun"
        )
        raise GnnvizError(f"The run {run.id} has no predictions to judge. It {need}.")
    present = [name for name, each in PARTS.items() if each in cases.parts]
    if (part := part or present[0]) not in present:
        raise GnnvizError(f"This run has no {part} {cases.unit}s to judge. Choose from: {', '.join(present)}.")
    rows, known = cases.rows(PARTS[part]), facets_of(run)
    if by is None:
        return ErrorReport(run, part, cases, slices.worst_slices(run, cases, rows), epoch)
    if not (key := next((key for key in (f"column:{by}", by) if key in known), None)):
        names = [key.removeprefix("column:") for key in known]
        raise GnnvizError(f"There is no '{by}' to slice by. Choose from: {listed(names, 20)}.")
    return ErrorReport(run, part, cases, slices.slices_of(cases, rows, key, known[key]()), epoch)
