"""Boards in a notebook's cell. The widget needs the extra ``notebook``, and is imported only when one is shown."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from gnnviz.exceptions import GnnvizError

if TYPE_CHECKING:
    from gnnviz.graphs import Dataset
    from gnnviz.notebook.widget import BoardWidget
    from gnnviz.runs import Run
    from gnnviz.studies import Study

_LACKING = 'Interactive views need anywidget. Install it with: pip install "gnnviz[notebook]"'


def in_notebook() -> bool:
    """Whether this is a Jupyter kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def widget_of(subject: Dataset | Run | Study, view: str | None = None, **options: object) -> BoardWidget:
    if find_spec("anywidget") is None:
        raise GnnvizError(_LACKING)
    from gnnviz.notebook.widget import BoardWidget

    return BoardWidget(subject, view, **options)


def bundle_of(subject: Dataset | Run | Study, text: str, view: str | None = None, **options: object) -> Any:
    """What IPython displays: the widget, and for a front end without one the ``text``."""
    if not in_notebook():
        return {"text/plain": text}
    try:
        data, metadata = widget_of(subject, view, **options)._repr_mimebundle_() or ({}, {})
    except GnnvizError as error:
        return {"text/plain": f"{text}\n{error}"}
    return data | {"text/plain": text}, metadata
