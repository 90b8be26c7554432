"""``gnnviz errors``"""

from __future__ import annotations

import json
import math

import click
import numpy as np

from gnnviz.analysis import folds, tables
from gnnviz.analysis.cases import Cases, cases_of
from gnnviz.analysis.errors import listings, slices
from gnnviz.analysis.errors.calibration import calibration
from gnnviz.analysis.errors.facets import facets_of
from gnnviz.cli.options import json_option
from gnnviz.cli.studies import aligned
from gnnviz.errors import GnnvizError
from gnnviz.graphs import Part
from gnnviz.jobs.work.baselines import second_opinion
from gnnviz.phrases import listed
from gnnviz.runs import Run, Store

_PARTS = {"validation": Part.VALIDATION, "test": Part.TEST, "train": Part.TRAIN}
_PRINTED = 10


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option(
    "--part", type=click.Choice(list(_PARTS)), help="By default validation, so that the test set isn't spent."
)
@click.option("--by", metavar="NAME", help="Slice by this alone: agreement, degree, distance, class, kind or a column.")
@click.option(
    "--epoch", type=click.IntRange(0), metavar="N", help="The kept epoch nearest to this. By default the best."
)
@click.option(
    "--top", type=click.IntRange(1), metavar="COUNT", help=f"List so many. By default {_PRINTED}, or in JSON all."
)
@json_option
def errors(run_id: str, part: str | None, by: str | None, epoch: int | None, top: int | None, as_json: bool) -> None:
    """Say where RUN is wrong, the worst slices first, and which labels are likeliest to be wrong themselves."""
    run = Store().open(run_id)
    if (cases := cases_of(run, run.snapshot(epoch))) is None:
        raise GnnvizError(
            f"The run {run.id} has no predictions to judge. It needs labels or links, and must have begun."
        )
    present = [name for name, each in _PARTS.items() if each in cases.parts]
    if (part := part or present[0]) not in present:
        raise GnnvizError(f"This run has no {part} {cases.unit}s to judge. Choose from: {', '.join(present)}.")
    rows = cases.rows(_PARTS[part])
    found = _slices(run, cases, rows, by)
    sentence, most = (
        slices.sentence(cases, found, part.replace("train", "training")),
        top or (None if as_json else _PRINTED),
    )
    listed_slices, suspects = (
        {heading: values[:most] for heading, values in table.items()}
        for table in (listings.slice_table(found), _suspects(run, cases))
    )
    if as_json:
        graded = cases.classes is not None and cases.graded
        error = calibration(cases, rows).error if graded else None
        report: dict[str, object] = {
            "part": part,
            "metric": cases.metric,
            "summary": sentence,
            "calibration_error": error,
        }
        click.echo(json.dumps(report | {"slices": _records(listed_slices), "suspects": _records(suspects)}))
        return
    click.echo(f"{sentence}\n\n{_text(listed_slices)}")
    if tables.length(suspects):
        click.echo(f"\nLabels at odds with a prediction that never saw them:\n\n{_text(suspects)}")


def _slices(run: Run, cases: Cases, rows: np.ndarray, by: str | None) -> list[slices.Slice]:
    if by is None:
        return slices.worst_slices(run, cases, rows)
    known = facets_of(run)
    if not (key := next((key for key in (f"column:{by}", by) if key in known), None)):
        names = [key.removeprefix("column:") for key in known]
        raise GnnvizError(f"There is no '{by}' to slice by. Choose from: {listed(names, 20)}.")
    return slices.slices_of(cases, rows, key, known[key]())


def _suspects(run: Run, cases: Cases) -> tables.Table:
    if cases.pairs is not None:
        return {}
    if folds.has_folds(run):
        return listings.suspect_table(cases, rows := cases.rows(Part.TEST), cases.predictions.output[rows])[1]
    found = second_opinion(Store().keep(run.dataset)).compute()
    return listings.suspect_table(cases, found["rows"], found["output"])[1]


def _records(table: tables.Table) -> list[dict[str, object]]:
    columns = [
        [None if isinstance(x, float) and not math.isfinite(x) else x for x in values.tolist()]
        for values in table.values()
    ]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _text(table: tables.Table) -> str:
    return aligned([list(table), *zip(*map(tables.written, table.values()), strict=True)])
