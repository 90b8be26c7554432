"""Whether one arm beats another by more than luck can explain: that of the seeds, of the test sets, and of the choice."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
from scipy.special import ndtri, stdtrit

from gnnviz.analysis.assessment import estimates
from gnnviz.graphs import Part
from gnnviz.runs import Run
from gnnviz.scoring.estimates import CONFIDENCE
from gnnviz.scoring.metrics import format_score, metric_of
from gnnviz.studies.results import ArmResult, HeldOut


@dataclass(frozen=True)
class PairedDifference:
    """By how much one arm is better than another, as the mean over seeds, with an interval around it.

    Two runs of one seed share their split, so a hard split lowers both and drops out of the difference.
    """

    mean: float
    margin: float  # infinite with one seed
    apart: bool = False  # over several seeds, every score of one arm lies beyond every score of the other

    @property
    def sign(self) -> int:
        """1 or −1 where the interval lies to one side of 0, and otherwise 0."""
        return (self.mean > 0) - (self.mean < 0) if abs(self.mean) > self.margin + 1e-9 else 0

    @property
    def leaning(self) -> int:
        """As ``sign``, but also where the scores lie ``apart`` though the interval is wide."""
        return self.sign or self.apart * (1 if self.mean > 0 else -1)

    def size(self, metric: str) -> str:
        """Without its sign or unit, such as "3.1 ± 1.2"."""
        figures = [abs(self.mean), *[self.margin] * math.isfinite(self.margin)]
        return " ± ".join(format_score(metric, figure).rstrip("%") for figure in figures)

    def signed(self, metric: str) -> str:
        return "−+"[self.mean >= 0] + self.size(metric)

    def written(self, metric: str, better: str = "better", worse: str = "worse") -> str:
        """In words, such as "3.1 ± 1.2 points better"."""
        return f"{self.size(metric)}{' points' * metric_of(metric).percent} {better if self.mean >= 0 else worse}"


def shared_error(run: Run) -> float:
    """The part of a test score's standard error that more seeds can't average away, since their test sets overlap.

    Two test sets that each hold a share ρ of the rows have that share in common, and so the covariance ρ σ².
    """
    found, split, parts = estimates(run).get(run.metric), run.recipe.split, run.parts
    if found is None or parts is None or not math.isfinite(found.standard_error):
        return 0
    splits = run.dataset.graph.splits
    if split.split_seed >= 0 or (run.recipe.task.on_edges and split.split in ("time", "public")):
        share = 1.0
    elif run.recipe.task.on_edges:
        share = 1 - split.train_share - split.validation_share
    elif split.split == "column" or (split.split == "public" and splits is not None and len(splits) == 1):
        share = 1
    else:
        share = np.sum(parts == Part.TEST) / np.count_nonzero(parts)
    return round(found.standard_error * math.sqrt(max(share, 0)), 6)


def gap(one: ArmResult, other: ArmResult, held: HeldOut = "test", *, among: int = 1) -> PairedDifference | None:
    """By how much one arm is better than another. ``None`` if no seed has both scores.

    The interval adds Student's, over the seeds, to that of the luck which the seeds' test sets share. Where the arm was
    picked from ``among`` several, it is widened by Bonferroni's rule.
    """
    ours, theirs, sign = one.scores(held), other.scores(held), metric_of(one.metric).sign
    differences = [sign * (score - theirs[seed]) for seed, score in ours.items() if seed in theirs]
    if (count := len(differences)) < 2:
        return PairedDifference(differences[0], math.inf) if differences else None
    spread = stdev(differences)
    if spread < 1e-5:  # on a small test set, differences may be equal by chance, which is no proof of precision
        spread = math.hypot(stdev(ours.values()), stdev(theirs.values()))
    shared = [fmean(trial.shared_error or 0 for trial in arm.trials.values()) for arm in (one, other) if held == "test"]
    level = 1 - (1 - CONFIDENCE) / (2 * among)
    margin = math.hypot(stdtrit(count - 1, level) * spread / math.sqrt(count), ndtri(level) * math.hypot(*shared))
    apart = min(ours.values()) > max(theirs.values()) or max(ours.values()) < min(theirs.values())
    return PairedDifference(fmean(differences), margin, apart)
