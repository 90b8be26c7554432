"""Many runs that answer one question: comparisons, sweeps, searches and the best model."""

from gnnviz.studies.best import Best
from gnnviz.studies.comparison import Comparison, plan_comparison
from gnnviz.studies.driver import drive, start
from gnnviz.studies.plan import Plan
from gnnviz.studies.results import Arm, ArmResult, StudyResults
from gnnviz.studies.search import Search, plan_search
from gnnviz.studies.starters import plan_best
from gnnviz.studies.study import AnyPlan, Study, StudyProgress, create, find, listed, open_study
from gnnviz.studies.sweep import Sweep, plan_sweep

__all__ = [
    "AnyPlan",
    "Arm",
    "ArmResult",
    "Best",
    "Comparison",
    "Plan",
    "Search",
    "Study",
    "StudyProgress",
    "StudyResults",
    "Sweep",
    "create",
    "drive",
    "find",
    "listed",
    "open_study",
    "plan_best",
    "plan_comparison",
    "plan_search",
    "plan_sweep",
    "start",
]
