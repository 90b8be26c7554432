"""Every view that a slide can name."""

from __future__ import annotations

from gnnviz.views.attention import ATTENTION
from gnnviz.views.embeddings import EMBEDDINGS
from gnnviz.views.inspection import INSPECTION
from gnnviz.views.training import TRAINING
from gnnviz.views.view import View

_ALL: list[View] = [TRAINING, ATTENTION, EMBEDDINGS, INSPECTION]
VIEWS = {view.name: view for view in _ALL}
