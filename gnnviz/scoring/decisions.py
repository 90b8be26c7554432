"""From probabilities to a predicted class.

That is the likeliest, unless there is a *cutoff*: then it is the second of two wherever its probability is above that.
"""

from __future__ import annotations

from typing import Any

import numpy as np

Cutoff = np.ndarray | float | None  # one for all rows, or one for each


def decided(output: np.ndarray, cutoff: Cutoff = None) -> np.ndarray:
    """Each row's class from its probabilities, (rows, classes), or its number from (rows, 1)."""
    if output.shape[1] == 1:
        return output[:, 0]
    return output.argmax(axis=1) if cutoff is None else (output[:, 1] > cutoff).astype(np.int64)


def output_of(estimator: Any, x: np.ndarray, width: int) -> np.ndarray:
    """A fitted scikit-learn estimator's prediction, (rows, width). A class that it never saw has no probability."""
    output = np.zeros((len(x), width))
    if len(x) and width == 1:
        output[:, 0] = estimator.predict(x)
    elif len(x):
        output[:, estimator.classes_] = estimator.predict_proba(x)
    return output


def hits_by_threshold(wanted: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score, falling, with how many rows reach it that are ``wanted``, and how many that aren't."""
    levels, level = np.unique(-scores, return_inverse=True)
    true, every = (np.cumsum(np.bincount(level, weights, len(levels))) for weights in (wanted, None))
    return -levels, true, every - true


def best_cutoff(truth: np.ndarray, output: np.ndarray, rare: int) -> float:
    """The cutoff with the highest F1 for the ``rare`` class, halfway between two rows. A half if that class is absent."""
    if not (wanted := truth == rare).any():
        return 0.5
    second = output[:, 1].astype(np.float64)
    levels, true, false = hits_by_threshold(wanted, second if rare else 1 - second)
    best = int(np.argmax(true / (true + false + true[-1])))
    threshold = float(np.r_[levels, 0][best : best + 2].mean())
    return threshold if rare else 1 - threshold
