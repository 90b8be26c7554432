"""``gnnviz errors``"""

from __future__ import annotations

import json
import math

import click

from gnnviz.analysis import tables
from gnnviz.analysis.errors import listings
from gnnviz.cli.options import json_option
from gnnviz.cli.studies import aligned
from gnnviz.reports import mistakes

_PRINTED = 10


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option(
    "--part", type=click.Choice(list(mistakes.PARTS)), help="By default validation, so that the test set isn't spent."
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
    found, most = mistakes.errors(run_id, part, by=by, epoch=epoch), top or (None if as_json else _PRINTED)
    slices, suspects = (
        {heading: values[:most] for heading, values in table.items()}
        for table in (listings.slice_table(found.found), found.suspect_table)
    )
    if as_json:
        report = {"part": found.part, "metric": found.judged.metric, "summary": found.summary}
        listed = {
            "calibration_error": found.calibration_error,
            "slices": _records(slices),
            "suspects": _records(suspects),
        }
        click.echo(json.dumps({**report, **listed}))
        return
    click.echo(f"{found.summary}\n\n{_text(slices)}")
    if tables.length(suspects):
        click.echo(f"\nLabels at odds with a prediction that never saw them:\n\n{_text(suspects)}")


def _records(table: tables.Table) -> list[dict[str, object]]:
    columns = [
        [None if isinstance(x, float) and not math.isfinite(x) else x for x in values.tolist()]
        for values in table.values()
    ]
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _text(table: tables.Table) -> str:
    return aligned([list(table), *zip(*map(tables.written, table.values()), strict=True)])
