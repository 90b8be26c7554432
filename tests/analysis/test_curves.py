import pytest

from gnnviz.figures import charts


@pytest.mark.parametrize(
    ("metric", "scores", "low"),
    [("r2", [-40, 0.3], 0), ("r2", [-40, -2], -4), ("auc", [0.2, 0.45], 0.35), ("accuracy", [0, 0], 0)],
)
def test_the_axis_starts_at_chance_unless_that_would_hide_a_whole_curve(metric, scores, low):
    history = [{"epoch": epoch, "train_score": 0.9, "validation_score": one} for epoch, one in enumerate(scores, 1)]
    assert charts.curves(history, "score", metric, 2)["y"]["low"] == pytest.approx(low)
