"""Whatever may take over a second runs in a warm worker process, shows progress, can be stopped, and is cached."""

from gnnviz.jobs.job import Job
from gnnviz.jobs.pool import Pool
from gnnviz.jobs.request import JobProgress, Request

__all__ = ["Job", "JobProgress", "Pool", "Request"]
