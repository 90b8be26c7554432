"""Runs on disk. The trainer and the viewer meet only here."""

from gnnviz.runs.run import Activity, Control, Run, Status
from gnnviz.runs.snapshot import Snapshot
from gnnviz.runs.store import Store
from gnnviz.runs.summary import Summary

__all__ = ["Activity", "Control", "Run", "Snapshot", "Status", "Store", "Summary"]
