"""How scores are named and written, on screen and on the command line."""

from __future__ import annotations

METRIC_NAMES = {
    "accuracy": "accuracy",
    "r2": "R²",
    "mae": "MAE",
    "auc": "AUC",
    "ap": "AP",
    "fold_std": "spread over folds",
}


def format_score(metric: str, value: float | None) -> str:
    """A score as people write it for that metric."""
    if value is None:
        return "none"
    if metric in ("accuracy", "fold_std"):
        return f"{value:.1%}"
    return f"{value:,.4g}" if metric == "mae" else f"{value:.3f}"
