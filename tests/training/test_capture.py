"""The check of a captured epoch, with stand-ins for CUDA's recording. ``test_gpu.py`` has the real one."""

import pytest
import torch

from gnnviz.recipes import make_recipe
from gnnviz.tasks import make_task
from gnnviz.training import capture
from gnnviz.training.learner import Learner
from tests.samples import sample


def trained(record=None):
    torch.manual_seed(0)
    learner = Learner(make_task(sample(), make_recipe(sample(), "gat"), torch.device("cpu")), 0)
    learner.epoch(1)
    if record:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(capture, "record", lambda step: record(step, learner))
            learner.capture()
    for epoch in range(2, 5):
        learner.epoch(epoch)
    return learner


def faithful(step, learner):
    step()
    return step


def failing(step, learner):
    step()
    raise RuntimeError("operation not permitted when stream is capturing\nCUDA kernel errors might be…")


def stale(step, learner):
    figures = step()
    return lambda: figures


def drifting(step, learner):
    def replay():
        figures = step()
        learner.network.layers[0].weight.data += 0.01
        return figures

    return replay


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (faithful, ""),
        (failing, "failed: operation not permitted when stream is capturing."),
        (stale, "gave another result."),
        (drifting, "gave another result."),
    ],
)
def test_only_a_faithful_capture_is_used_and_trying_one_changes_nothing(record, reason):
    eager, tried = trained(), trained(record)
    assert tried.captured == (not reason) == (not tried.note) and tried.note.endswith(reason)
    assert tried.figures == eager.figures
    torch.testing.assert_close(tried.network.state_dict(), eager.network.state_dict(), rtol=0, atol=0)
