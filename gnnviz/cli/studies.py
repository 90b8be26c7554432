"""What ``compare``, ``sweep`` and ``best`` share: their flags, driving a study with progress, and printing its results."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

import click
from tqdm import tqdm

from gnnviz import studies
from gnnviz.analysis.assessment import mean_baselines
from gnnviz.baselines import LABELS
from gnnviz.cli.options import Command, cluster_option, json_option
from gnnviz.cli.output import print_notes
from gnnviz.exceptions import GnnvizError
from gnnviz.figures import leaderboard
from gnnviz.graphs import Dataset
from gnnviz.hardware import DEVICES
from gnnviz.jobs import Pool
from gnnviz.recipes import TASKS
from gnnviz.runs import Store
from gnnviz.runs.run import this_process
from gnnviz.scoring.metrics import METRIC_NAMES, format_score
from gnnviz.studies import Plan, Study, StudyProgress, StudyResults
from gnnviz.studies.ranges import written
from gnnviz.studies.results import over_seeds

_LEADERS = 12


def study_options(command: Command) -> Command:
    """Add the flags that every study takes."""
    for option in (
        json_option,
        click.option("--fresh", is_flag=True, help="Train every run anew, and reuse none that has finished before."),
        cluster_option,
        click.option("--device", type=click.Choice(DEVICES), default="auto", show_default=True),
        click.option(
            "--task", type=click.Choice(list(TASKS), case_sensitive=False), help="By default chosen from the data."
        ),
    ):
        command = option(command)
    return command


def carry_out(dataset: Dataset, plan: Plan, device: str, cluster: str | None, *, fresh: bool, as_json: bool) -> None:
    """Train what is left of a plan, and print its results."""
    print_notes(dataset, only_warnings=as_json)
    with closing(Pool(cluster)) as pool:
        if fresh and (earlier := studies.find(Store(), dataset, plan)).exists:
            earlier.delete()
        study = studies.create(Store(), dataset, plan)
        if isinstance(plan, studies.Best):
            _count_start_up(study)
        _drive(study, pool, device, reuse=not fresh)
    results = study.results()
    winner = _winner(plan, results) if isinstance(plan, studies.Best) else {}
    if as_json:
        click.echo(json.dumps(winner | _report(study, results)))
        return
    if isinstance(plan, studies.Best):
        rows = [cells for at, (one, cells) in enumerate(leaderboard.rows(plan, results)) if at < _LEADERS or not one]
        click.echo(aligned([leaderboard.HEADINGS, *rows]) + f"\n\nThe winner's run is {winner['run']}.")
    else:
        click.echo(_table(plan, results))
    click.echo("\n".join(["", *plan.verdict(results), "", *plan.cautions(results)]).rstrip())


def _count_start_up(study: Study) -> None:
    """Starting the command and reading the graph come out of a new study's budget, up to a quarter of it."""
    with study.driving() as free:
        if free and (progress := study.progress).state == "new":
            spent = min(time.time() - this_process()[1], study.plan.budget / 4)
            study.record(progress.model_copy(update={"seconds": round(max(spent, 0), 1)}))


def _drive(study: Study, pool: Pool, device: str, *, reuse: bool) -> None:
    plan = study.plan
    told = {
        (standing.arm.name, seed)
        for standing in study.results().standings
        for seed, trial in standing.trials.items()
        if not trial.error
    }
    if told:
        click.echo(
            f"{plan.extent(study.results())[1]} have finished already. --fresh would train them again.", err=True
        )
    with tqdm(total=1, bar_format="{bar} {desc}", leave=False, disable=None) as bar:
        waiting_for = ""

        def tell(progress: StudyProgress) -> None:
            nonlocal waiting_for
            if progress.message not in ("", waiting_for) and progress.state == "running":
                bar.write(progress.message, file=sys.stderr)
            waiting_for = progress.message
            bar.n, extent = plan.extent(results := study.results(progress))
            bar.set_description_str(extent)
            for standing in results.standings:
                for seed, trial in standing.trials.items():
                    if (standing.arm.name, seed) not in told:
                        told.add((standing.arm.name, seed))
                        outcome = trial.error or f"validation {format_score(trial.metric, trial.validation)}"
                        said = f"[{extent}] {plan.label(standing.arm)}, seed {seed}: {outcome}"
                        bar.write(said + ", pruned" * trial.pruned, file=sys.stderr)

        with suppress(KeyboardInterrupt):
            if not studies.drive(study, pool, device, watcher=tell, reuse=reuse):
                bar.write("Another gnnviz is working on this study. Waiting for it.", file=sys.stderr)
                while not studies.drive(study, pool, device, watcher=tell, reuse=reuse):
                    tell(study.progress)
                    time.sleep(0.3)
    if study.progress.state != "finished":
        raise GnnvizError(f"Stopped after {plan.extent(study.results())[1]}. Run the same command again to resume.")


def _winner(plan: studies.Best, results: StudyResults) -> dict[str, Any]:
    if not (chosen := plan.chosen(results)):
        raise GnnvizError(" ".join(plan.verdict(results)))
    settings = chosen.arm.recipe.flat()
    return {
        "model": settings.pop("model"),
        "task": settings.pop("task"),
        "settings": settings,
        "validation": chosen.mean("validation"),
        "test": chosen.mean("test"),
        "run": chosen.best_run,
        "importance": plan.importance(results),
    }


def _report(study: Study, results: StudyResults) -> dict[str, Any]:
    plan, chosen = study.plan, study.plan.chosen(results)
    return {
        "study": study.id,
        "metric": results.metric,
        "seeds": plan.seeds,
        "results": [plan.row(standing) for standing in results.standings],
        "best": plan.row(chosen) if chosen else None,
        "baselines": mean_baselines(results.baselines.values()),
        "verdict": " ".join(plan.verdict(results)),
        "cautions": plan.cautions(results),
    }


def _table(plan: Plan, results: StudyResults) -> str:
    chosen, metric = plan.chosen(results), METRIC_NAMES.get(results.metric, results.metric)
    searched = list(plan.space) if isinstance(plan, studies.Search) else []
    rows = [
        [
            plan.label(standing.arm),
            *(written(standing.arm.varied[name]) for name in searched),
            standing.written("validation") or "failed" * bool(standing.error),
            standing.written("test") if plan.shows_test(standing, results) else "",
            "chosen" * (standing is chosen),
        ]
        for standing in results.standings
    ]
    validation, test = results.baseline_scores("validation"), results.baseline_scores("test")
    rows += [
        [
            LABELS[name],
            *[""] * len(searched),
            *(over_seeds(results.metric, held[name]) for held in (validation, test)),
            "",
        ]
        for name in test
    ]
    return aligned([["", *searched, f"validation {metric}", f"test {metric}", ""], *rows])


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of text as a table whose columns line up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
