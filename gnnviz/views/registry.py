"""Every view that a slide can name."""

from __future__ import annotations

from gnnviz.views.attention import ATTENTION
from gnnviz.views.view import View

VIEWS: dict[str, View] = {view.name: view for view in [ATTENTION]}
