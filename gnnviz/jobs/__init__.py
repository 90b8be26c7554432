"""Whatever may take over a second runs in a warm worker process, shows progress, can be stopped, and is cached."""

from gnnviz.jobs.pool import Job, Pool

__all__ = ["Job", "Pool"]
