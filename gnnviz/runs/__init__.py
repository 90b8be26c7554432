"""Runs on disk. The trainer and the viewer meet only here."""

from gnnviz.runs.run import Activity, Run, RunControl, Status
from gnnviz.runs.snapshot import Snapshot
from gnnviz.runs.store import Store
from gnnviz.runs.summary import RunSummary

__all__ = ["Activity", "Run", "RunControl", "RunSummary", "Snapshot", "Status", "Store"]
