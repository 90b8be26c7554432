"""The likeliest missing links at one epoch. A run stores its best epoch's, and a job works out the others."""

from __future__ import annotations

from gnnviz.files import Arrays
from gnnviz.jobs import Request
from gnnviz.jobs.work import inspection
from gnnviz.runs import Run, Snapshot
from gnnviz.views.view import Context


def request(run: Run, snapshot: Snapshot) -> Request[Arrays] | None:
    """The job that finds them, unless the run's own result is the answer."""
    if "missing_pairs" not in run.result or snapshot.epoch == run.status.best_epoch:
        return None
    return inspection.links(run.id, inspection.epoch_key(run, snapshot.epoch))


def missing_links(context: Context, snapshot: Snapshot) -> tuple[Arrays | None, str]:
    """The links and a caption, if the run predicts any. The last ones stay up while the next are worked out."""
    run, epoch, waiting = context.the_run, snapshot.epoch, False
    if "missing_pairs" not in run.result:
        return None, ""
    found = run.result
    if wanted := request(run, snapshot):
        answer = context.ask(wanted)
        if answer.result:
            found = answer.result
        elif waiting := answer.waiting:
            epoch, found = context.memory.recall("links", run.id) or (run.status.best_epoch or 0, found)
        else:
            return None, answer.job.message or f"The search for epoch {epoch}'s links was stopped."
    context.memory.results["links"] = run.id, (epoch, found)
    said = f"Dashed lines are the missing edges that the model most expects at epoch {epoch}."
    return found, said + f" Working out epoch {snapshot.epoch}…" * waiting
