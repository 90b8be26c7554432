"""A pool without workers, which saves a test the seconds that they take to start."""

import importlib
import json

from gnnviz.errors import GnnvizError
from gnnviz.jobs import Job, cache
from gnnviz.training import loop


class InlinePool:
    slots = 1

    def compute(self, work, **arguments):
        key, (module, function) = cache.key_of(work, arguments), work.split(".")
        if not cache.result_path(key).exists():
            job = getattr(importlib.import_module(f"gnnviz.jobs.work.{module}"), function)
            try:
                cache.store(key, job(lambda *report: None, **json.loads(json.dumps(arguments))))
            except GnnvizError as error:
                return Job(work, arguments, key, state="failed", message=str(error))
        return Job(work, arguments, key, state="done")

    def train(self, run, device, background):
        try:
            loop.train(run, device, live=not background)
        except GnnvizError as error:
            return Job("training.train", {}, run.id, run, state="failed", message=str(error))
        return Job("training.train", {}, run.id, run, state="done")
