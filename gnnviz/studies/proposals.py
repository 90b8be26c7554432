"""What studies ask of Optuna: the next settings to try (Bergstra 2011), and which settings mattered (Watanabe 2023).

Optuna keeps no state here. It is told the trials so far each time, so a study can be resumed from its own files.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gnnviz.settings import Settings, SettingValue
from gnnviz.studies.ranges import written

if TYPE_CHECKING:
    import optuna

# Settings that were tried, and their score, turned so that more is better.
Told = Sequence[tuple[Mapping[str, SettingValue], float]]


class SearchRange(Settings):
    """The values that a setting may take: ``options``, or else any number between two ends."""

    options: tuple[SettingValue, ...] = ()
    low: float = 0
    high: float = 0
    step: float | None = None
    whole: bool = False
    log: bool = False

    def __str__(self) -> str:
        return ", ".join(map(written, self.options)) or f"{self.low:g} to {self.high:g}"

    def nearest(self, value: SettingValue) -> SettingValue:
        """The value itself, or for a number beyond the range, its end."""
        if self.options or not isinstance(value, int | float):
            return value
        value = min(max(value, self.low), self.high)
        return int(value) if self.whole else round(value / self.step) * self.step if self.step else value


def _distributions(space: Mapping[str, SearchRange]) -> dict[str, optuna.distributions.BaseDistribution]:
    from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

    def distribution(span: SearchRange) -> BaseDistribution:
        if span.options:
            return CategoricalDistribution(span.options)  # type: ignore[arg-type]  # it takes tuples too
        if span.whole:
            return IntDistribution(int(span.low), int(span.high), log=span.log)
        return FloatDistribution(span.low, span.high, log=span.log, step=span.step)

    return {name: distribution(span) for name, span in space.items()}


def _study(space: Mapping[str, SearchRange], told: Told, seed: int) -> optuna.Study:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(n_startup_trials=2, seed=seed))
    distributions = _distributions(space)
    for settings, score in told:
        tried = {name: span.nearest(settings[name]) for name, span in space.items()}
        study.add_trial(optuna.create_trial(params=tried, distributions=distributions, value=score))
    return study


def propose(space: Mapping[str, SearchRange], told: Told, seed: int) -> dict[str, SettingValue]:
    """The settings to try next. Tell a failure as −∞: Optuna ignores a failed trial, and would propose its like again."""
    asked = _study(space, told, seed % 2**32).ask(_distributions(space)).params
    return {name: float(f"{value:.2g}") if isinstance(value, float) else value for name, value in asked.items()}


def importance(space: Mapping[str, SearchRange], told: Told) -> dict[str, float]:
    """Each setting's share in what sets the best quarter of the trials apart from all of them, largest first."""
    from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances

    with warnings.catch_warnings(action="ignore"):  # of equal scores, which give equal shares
        return get_param_importances(
            _study(space, told, 0), evaluator=PedAnovaImportanceEvaluator(target_quantile=0.25)
        )
