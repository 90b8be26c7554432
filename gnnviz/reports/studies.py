"""Comparisons, sweeps and the search for the best model, from Python."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gnnviz import api, notebook, studies
from gnnviz.analysis.assessment import mean_baselines
from gnnviz.exceptions import GnnvizError
from gnnviz.graphs import Dataset
from gnnviz.jobs import Pool
from gnnviz.notebook import progress
from gnnviz.runs import Run, Store
from gnnviz.settings import SettingValue
from gnnviz.studies import Plan, Study
from gnnviz.studies.starters import DEFAULT_MINUTES

if TYPE_CHECKING:
    import pandas as pd

Model = str | type


@dataclass(frozen=True)
class StudyReport:
    """What a finished study found. Every choice in it was made on validation."""

    study: Study

    @property
    def metric(self) -> str:
        return self.study.results().metric

    @property
    def table(self) -> pd.DataFrame:
        """A row for each recipe, with its mean scores over the seeds. Test scores that the plan keeps back are blank."""
        import pandas as pd

        plan, results, blank = self.study.plan, self.study.results(), dict.fromkeys(["test_mean", "test_std"])
        return pd.DataFrame(
            plan.row(each) | ({} if plan.shows_test(each, results) else blank) for each in results.standings
        )

    @property
    def runs(self) -> pd.DataFrame:
        """A row for each run, with the id that ``open_run`` takes. Test scores that the plan keeps back are blank."""
        import pandas as pd

        plan, results = self.study.plan, self.study.results()
        return pd.DataFrame(
            {"name": plan.label(each.arm), "seed": seed, "validation": trial.validation}
            | {"test": trial.test if plan.shows_test(each, results) else None, "run": trial.run}
            for each in results.standings
            for seed, trial in each.trials.items()
        )

    @property
    def baselines(self) -> dict[str, float]:
        return mean_baselines(self.study.results().baselines.values())

    @property
    def verdict(self) -> str:
        return " ".join(self.study.plan.verdict(self.study.results()))

    @property
    def cautions(self) -> list[str]:
        return self.study.plan.cautions(self.study.results())

    @property
    def run(self) -> Run:
        """The chosen recipe's best run."""
        if (chosen := self.study.plan.chosen(self.study.results())) is None:
            raise GnnvizError(self.verdict)
        return Store().open(chosen.best_run)

    def __repr__(self) -> str:
        return f"{self.study.plan.title}\n{self.verdict}"

    def _repr_mimebundle_(self, **_: object) -> Any:
        return notebook.bundle_of(self.study, repr(self))


def _carried_out(dataset: Dataset, plan: Plan, device: str) -> StudyReport:
    """Whatever an earlier call finished is kept, so an interrupted one resumes."""
    study = studies.create(Store(), dataset, plan)
    with closing(Pool()) as pool, progress.bar(plan.title, 1, "{desc}{bar}{postfix}") as advance:
        while not studies.drive(study, pool, device, watcher=lambda now: advance(*plan.extent(study.results(now)))):
            time.sleep(0.3)  # another process is working on it
    if study.progress.state != "finished":
        raise GnnvizError(f"Stopped after {plan.extent(study.results())[1]}. Make the same call again to resume.")
    return StudyReport(study)


def _names(models: Model | Sequence[Model]) -> list[str]:
    return [api.model_name(each) for each in ([models] if isinstance(models, str | type) else models)]


def compare(
    graph: api.GraphLike,
    models: Model | Sequence[Model] = (),
    *,
    task: str | None = None,
    seeds: int = 5,
    device: str = "auto",
    **settings: SettingValue,
) -> StudyReport:
    """Does the graph help? These models, by default all that fit, against the MLP and against shuffled edges."""
    dataset = api.load(graph)
    plan = studies.plan_comparison(dataset, _names(models), task, seeds=seeds, device=device, **settings)
    return _carried_out(dataset, plan, device)


def sweep(
    graph: api.GraphLike,
    setting: str = "depth",
    values: Sequence[SettingValue] = (),
    *,
    model: Model | None = None,
    task: str | None = None,
    seeds: int = 3,
    device: str = "auto",
    **settings: Any,
) -> StudyReport:
    """Train with each of these values of one setting, by default its usual ones."""
    dataset, name = api.load(graph), model and api.model_name(model)
    plan = studies.plan_sweep(dataset, setting, values, name or None, task, seeds=seeds, device=device, **settings)
    return _carried_out(dataset, plan, device)


def best(
    graph: api.GraphLike,
    minutes: float = DEFAULT_MINUTES,
    *,
    models: Model | Sequence[Model] = (),
    task: str | None = None,
    device: str = "auto",
    **settings: SettingValue,
) -> StudyReport:
    """Search models, networks and settings for so many minutes. The report's ``run`` is the winner, on a fresh seed."""
    dataset = api.load(graph)
    plan = studies.plan_best(dataset, _names(models), task, minutes=minutes, device=device, **settings)
    return _carried_out(dataset, plan, device)
