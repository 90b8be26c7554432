"""The options that a visitor has chosen, which outlive a change of page."""

from __future__ import annotations

from gnnviz.graphs import Dataset
from gnnviz.runs import Run
from gnnviz.ui import state
from gnnviz.views.board import Changes
from gnnviz.views.view import Memory, O, Options, View

_UNSET = object()


def _name(kind: type[Options], field: str, dataset: Dataset | None, run: Run | None) -> str:
    whose = (
        (run and run.id) if field in kind.per_run else (dataset and dataset.digest) if field in kind.per_graph else ""
    )
    return f"{kind.__name__}.{field}.{whose}"


def recall(kind: type[O], dataset: Dataset | None = None, run: Run | None = None) -> O:
    current = state.session()
    found = {field: state.remembered(_name(kind, field, dataset, run), _UNSET) for field in kind.model_fields}
    found |= {"epoch": current.epoch, "selection": current.selection}
    return kind.model_validate({field: value for field, value in found.items() if value is not _UNSET})


def memory(view: View) -> Memory:
    """What the view keeps for this visitor from one board to the next."""
    return state.session().remembered.setdefault(f"memory-{view.name}", Memory())


def change(kind: type[Options], changes: Changes, dataset: Dataset | None = None, run: Run | None = None) -> None:
    current, checked = state.session(), recall(kind, dataset, run).changed(changes)
    current.epoch, current.selection = checked.epoch, checked.selection
    for field in changes.keys() - Options.model_fields.keys():
        state.remember(_name(kind, field, dataset, run), getattr(checked, field))
