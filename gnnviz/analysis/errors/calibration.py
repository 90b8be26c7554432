"""Whether a run's probabilities mean what they say: of those given 80%, do 80% come true?"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gnnviz.analysis.cases import Cases
from gnnviz.analysis.errors.facet import Facet
from gnnviz.analysis.errors.facets import of_probability
from gnnviz.scoring.estimates import Estimate, proportion

_MOST_BINS, _ROWS_IN_A_BIN = 10, 15


@dataclass(frozen=True, eq=False)
class Calibration:
    """Lists have an entry for each bin that holds any rows."""

    facet: Facet
    codes: list[int]
    counts: np.ndarray
    promised: np.ndarray  # the mean probability
    observed: list[Estimate]  # the share that came true

    @property
    def gaps(self) -> np.ndarray:
        return self.promised - [each.value for each in self.observed]

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap, without its sign."""
        return float(np.average(np.abs(self.gaps), weights=self.counts))

    @property
    def clear(self) -> bool:
        """Whether the gaps are larger than chance would make them, by a χ² test of the bins at 5%."""
        from scipy.special import chdtri

        variance = (self.promised * (1 - self.promised)).clip(min=1 / (4 * self.counts)) / self.counts
        return bool(np.sum(self.gaps**2 / variance) > chdtri(len(self.codes), 0.05))


def claims(cases: Cases) -> tuple[np.ndarray, np.ndarray]:
    """Each row's probability of the rare one of two classes, or else of its likeliest, and whether that is its class."""
    found = cases.predictions
    if found.output.shape[1] == 2:
        return found.output[:, found.rare], found.truth == found.rare
    return found.output.max(axis=1), found.truth == found.predicted


def calibration(cases: Cases, rows: np.ndarray) -> Calibration:
    chance, came_true = claims(cases)
    facet = of_probability(rows, chance, int(np.clip(len(rows) // _ROWS_IN_A_BIN, 2, _MOST_BINS)))
    counts, promised, true = (np.bincount(facet.codes[rows], each) for each in (None, chance[rows], came_true[rows]))
    codes = np.flatnonzero(counts)
    observed = [found for code in codes if (found := proportion(true[code] / counts[code], counts[code]))]
    return Calibration(facet, codes.tolist(), counts[codes], promised[codes] / counts[codes], observed)
