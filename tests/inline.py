"""A pool without workers, which saves a test the seconds that they take to start."""

from gnnviz.exceptions import GnnvizError
from gnnviz.jobs import Job
from gnnviz.training import loop


class InlinePool:
    slots = 1

    def compute(self, request):
        try:
            request.done or request.compute()
        except GnnvizError as error:
            return Job(request, state="failed", message=str(error))
        return Job(request, state="done")

    def train(self, run, device, background):
        try:
            loop.train(run, device, live=not background)
        except GnnvizError as error:
            return Job(None, run, state="failed", message=str(error))
        return Job(None, run, state="done")


class WaitingPool:
    """Its jobs never begin."""

    def compute(self, request):
        return Job(request)
