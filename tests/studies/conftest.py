import pytest

import gnnviz
from gnnviz import studies
from gnnviz.jobs import Job
from gnnviz.runs import Store


class ScriptedPool:
    """Ends each run at once, with the validation and test scores that ``script`` gives for it.

    A script may instead return an error, "lost" for a worker that dies, or ``None`` to leave the run training.
    """

    def __init__(self, script, slots=2):
        self.script, self.slots, self.trained, self._jobs = script, slots, [], {}

    def train(self, run, device, *, background):
        self.trained.append(run)
        job = self._jobs[run] = Job(None, run, state="running")
        outcome = self.script(run.recipe.flat() | {"shuffled": run.header["graph"].endswith("shuffled")})
        if isinstance(outcome, str):
            run.fail(outcome)
            job.state, job.message, job.lost = "failed", outcome, outcome == "lost"
        elif outcome:
            run.update(state="finished", metric="accuracy", validation=outcome[0], scores={"accuracy": outcome[1]})
            job.state = "done"
        return job

    def compute(self, request):
        return Job(request, state="failed")

    def stop_run(self, run):
        if self._jobs[run].active:
            run.update(state="stopped")
            self._jobs[run].state = "stopped"


@pytest.fixture
def carry_out(home):
    """Drives a plan on a scripted pool, and returns the study and the runs that were started."""

    def driven(plan, script, slots=2, watcher=None, graph="karate", maker=""):
        study, pool = studies.create(Store(), gnnviz.load(graph), plan, maker=maker), ScriptedPool(script, slots)
        assert studies.drive(study, pool, watcher=watcher and (lambda progress: watcher(study, progress)))
        return study, pool.trained

    return driven
