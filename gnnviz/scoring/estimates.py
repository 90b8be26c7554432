"""Each score with its 95% interval, which says how far another sample of as many rows might have moved it.

All are in closed form, so that hundreds of slices can be scored at each move of the epoch slider.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtri, stdtrit

from gnnviz.scoring.decisions import Cutoff, decided, hits_by_threshold
from gnnviz.scoring.metrics import METRICS, OF_ANSWERS, OF_USERS, format_score, metric_of

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def standard_error(self) -> float:
        return (self.high - self.low) / (2 * _z(CONFIDENCE))

    def moved_to(self, value: float) -> Estimate:
        """The same interval, around a value that was worked out more exactly."""
        low, high = (end + value - self.value for end in (self.low, self.high))
        return replace(self, value=value, low=max(low, min(self.low, value)), high=min(high, max(self.high, value)))

    def span(self, metric: str) -> str:
        """The interval in words, such as "66% to 97%", with as many digits as its width deserves."""
        if not math.isfinite(self.high - self.low):
            return "too few to tell"
        narrow = self.high - self.low < 0.1
        if metric_of(metric).percent:
            return " to ".join(f"{end:.{int(narrow)}%}" for end in (self.low, self.high))
        if metric_of(metric).error:
            return " to ".join(format_score(metric, float(f"{end:.3g}")) for end in (self.low, self.high))
        return " to ".join(f"{end:z.{2 + narrow}f}".replace("-", "−") for end in (self.low, self.high))

    def written(self, metric: str) -> str:
        return f"{format_score(metric, self.value)} ({self.span(metric)})"


@dataclass(frozen=True, eq=False)
class Predictions:
    """What was predicted for some rows, beside the truth."""

    truth: np.ndarray  # (rows,): classes or numbers
    output: np.ndarray  # (rows, classes) of probabilities, or (rows, 1) of numbers
    rare: int = 1  # of two classes, the one that is looked for
    cutoff: Cutoff = None

    @property
    def predicted(self) -> np.ndarray:
        return decided(self.output, self.cutoff)

    def take(self, rows: np.ndarray) -> Predictions:
        cutoff = self.cutoff[rows] if isinstance(self.cutoff, np.ndarray) and self.cutoff.size > 1 else self.cutoff
        return Predictions(self.truth[rows], self.output[rows], self.rare, cutoff)

    def estimate(self, metric: str, confidence: float = CONFIDENCE) -> Estimate | None:
        """A score, or ``None`` where it is undefined, as AUC is on one class."""
        return _ESTIMATORS[metric](self, confidence) if len(self.truth) else None

    def score(self, metric: str) -> float | None:
        return found.value if (found := self.estimate(metric)) else None

    def scores(self, metric: str) -> dict[str, float | None]:
        """The metric, and those that are reported beside it."""
        return {name: self.score(name) for name in (metric, *METRICS[metric].beside)}


def _z(confidence: float) -> float:
    return float(ndtri((1 + confidence) / 2))


def _wilson(shares: np.ndarray, counts: np.ndarray, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    square = _z(confidence) ** 2 / counts
    centre, reach = shares + square / 2, np.sqrt(square * shares * (1 - shares) + square**2 / 4)
    return ((centre - reach) / (1 + square)).clip(0, shares), ((centre + reach) / (1 + square)).clip(shares, 1)


def proportion(share: float, count: int, confidence: float = CONFIDENCE) -> Estimate | None:
    """A share of so many trials, with Wilson's interval."""
    return Estimate(float(share), *map(float, _wilson(np.array(share), np.array(count), confidence))) if count else None


def _share(hits: np.ndarray, confidence: float) -> Estimate | None:
    return proportion(hits.sum() / max(len(hits), 1), len(hits), confidence)


def _mean_of(values: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> Estimate:
    """The mean of independent estimates. Their distances to each end add in squares (Zou and Donner 2008)."""
    mean, (below, above) = values.mean(), (np.linalg.norm(values - ends) / len(values) for ends in (lows, highs))
    return Estimate(float(mean), float(mean - below), float(mean + above))


def _by_class(found: Predictions) -> tuple[np.ndarray, ...]:
    """How many of each class were found, how many there are, and how many were predicted."""
    truth, predicted = found.truth, found.predicted
    return tuple(
        np.bincount(rows, minlength=found.output.shape[1]) for rows in (truth[truth == predicted], truth, predicted)
    )


def _balanced_accuracy(found: Predictions, confidence: float) -> Estimate:
    right, true, _ = _by_class(found)
    recalls = right[true > 0] / true[true > 0]
    return _mean_of(recalls, *_wilson(recalls, true[true > 0], confidence))


def _f1(found: Predictions, confidence: float) -> Estimate:
    """A class's F1 is 2J / (1 + J), where J is the share of right ones among those that are or are called that class."""
    right, true, predicted = _by_class(found)
    union = (true + predicted - right)[true + predicted > 0]
    overlap = right[true + predicted > 0] / union
    return _mean_of(*(2 * share / (1 + share) for share in (overlap, *_wilson(overlap, union, confidence))))


def _ranked(found: Predictions) -> tuple[np.ndarray, np.ndarray] | None:
    wanted = found.truth == found.rare
    if wanted.all() or not wanted.any():
        return None
    return hits_by_threshold(wanted, found.output[:, 1] if found.rare else -found.output[:, 1])[1:]


def _auc(found: Predictions, confidence: float) -> Estimate | None:
    """The interval holds each AUC under which this one is no surprise, by Hanley and McNeil's variance (Newcombe 2006)."""
    if (ranked := _ranked(found)) is None:
        return None
    true, false = (np.r_[0, counts] for counts in ranked)
    value = float(np.diff(false) @ (true[1:] + true[:-1]) / (2 * true[-1] * false[-1]))
    auc, others = np.linspace(0, 1, 4001), (true[-1] + false[-1]) / 2 - 1
    variance = auc * (1 - auc) * (1 + others * ((1 - auc) / (2 - auc) + auc / (1 + auc))) / (true[-1] * false[-1])
    held = np.r_[value, auc[(auc - value) ** 2 <= _z(confidence) ** 2 * variance]]
    return Estimate(value, float(held.min()), float(held.max()))


def _ap(found: Predictions, confidence: float) -> Estimate | None:
    """Its interval is that of a share of the wanted rows (Boyd 2013)."""
    if (ranked := _ranked(found)) is None:
        return None
    true, false = ranked
    return proportion(min(np.diff(true, prepend=0) @ (true / (true + false)) / true[-1], 1), int(true[-1]), confidence)


def _scaled(value: float, influence: np.ndarray, confidence: float) -> Estimate:
    """A positive value, with Student's interval on its logarithm, which is the mean of each row's ``influence``."""
    if len(influence) < 2:
        return Estimate(value, 0, math.inf)
    reach = stdtrit(len(influence) - 1, (1 + confidence) / 2) * influence.std(ddof=1) / math.sqrt(len(influence))
    return Estimate(value, value * math.exp(-min(reach, 50)), value * math.exp(min(reach, 50)))


def _mean_error(found: Predictions, power: int, confidence: float) -> Estimate:
    errors = np.abs(found.predicted - found.truth) ** power
    return _scaled(float(errors.mean() ** (1 / power)), errors / (errors.mean() or 1) / power, confidence)


def _r2(found: Predictions, confidence: float) -> Estimate | None:
    if np.ptp(found.truth) == 0:
        return None
    errors, spread = (found.predicted - found.truth) ** 2, (found.truth - found.truth.mean()) ** 2
    influence = errors / (errors.mean() or 1) - spread / spread.mean()
    unexplained = _scaled(float(errors.mean() / spread.mean()), influence, confidence)
    return Estimate(1 - unexplained.value, 1 - unexplained.high, 1 - unexplained.low)


def _mean_share(column: int, found: Predictions, confidence: float) -> Estimate | None:
    """The mean of shares, with Wilson's interval for as many trials as would vary so much. Few rows count as trials."""
    shares = found.output[:, column].clip(0, 1)
    mean, count = float(shares.mean()), len(shares)
    widest = mean * (1 - mean)
    steadier = (count + 4) * widest / (count * shares.var() + 4 * widest) if widest > 0 else 1
    return proportion(mean, round(count * steadier), confidence)


_ESTIMATORS: dict[str, Callable[[Predictions, float], Estimate | None]] = {
    **{name: partial(_mean_share, column) for names in (OF_USERS, OF_ANSWERS) for column, name in enumerate(names)},
    "accuracy": lambda found, confidence: _share(found.predicted == found.truth, confidence),
    "balanced_accuracy": _balanced_accuracy,
    "f1": _f1,
    "auc": _auc,
    "ap": _ap,
    "precision": lambda found, confidence: _share(found.truth[found.predicted == found.rare] == found.rare, confidence),
    "recall": lambda found, confidence: _share(found.predicted[found.truth == found.rare] == found.rare, confidence),
    "r2": _r2,
    "rmse": lambda found, confidence: _mean_error(found, 2, confidence),
    "mae": lambda found, confidence: _mean_error(found, 1, confidence),
}
