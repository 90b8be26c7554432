"""Whether one arm beats another by more than the seeds' spread can explain."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import fmean, stdev

from scipy.special import stdtrit

from gnnviz.studies.results import ArmResult, HeldOut

CONFIDENCE = 0.95


@dataclass(frozen=True)
class PairedDifference:
    """The mean of one arm's score less another's, seed by seed, with Student's interval around it.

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
        """As ``sign``, but also where the scores lie ``apart`` and only the fewness of seeds keeps the interval wide."""
        return self.sign or self.apart * (1 if self.mean > 0 else -1)

    def written(self, metric: str) -> str:
        """The difference in words, such as "+3.1 ± 1.2 points"."""
        scale, digits, unit = (100, 1, " points") if metric == "accuracy" else (1, 3, "")
        margin = f" ± {scale * self.margin:.{digits}f}" * math.isfinite(self.margin)
        return f"{scale * self.mean:+z.{digits}f}{margin}{unit}".replace("-", "−")


def gap(one: ArmResult, other: ArmResult, held: HeldOut = "test") -> PairedDifference | None:
    """By how much one arm beats another. ``None`` if no seed has both scores."""
    ours, theirs = one.scores(held), other.scores(held)
    differences = [score - theirs[seed] for seed, score in ours.items() if seed in theirs]
    if (count := len(differences)) < 2:
        return PairedDifference(differences[0], math.inf) if differences else None
    critical = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2))
    spread = stdev(differences)
    if spread < 1e-5:  # on a small test set, differences may be equal by chance, which is no proof of precision
        spread = math.hypot(stdev(ours.values()), stdev(theirs.values()))
    apart = min(ours.values()) > max(theirs.values()) or max(ours.values()) < min(theirs.values())
    return PairedDifference(fmean(differences), critical * spread / math.sqrt(count), apart)
