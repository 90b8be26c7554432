"""Every view that a slide can name."""

from __future__ import annotations

from gnnviz.views.attention import ATTENTION
from gnnviz.views.compare.curves import CURVES
from gnnviz.views.compare.pair import PAIR
from gnnviz.views.compare.study import STUDIES
from gnnviz.views.embeddings import EMBEDDINGS
from gnnviz.views.errors.view import ERRORS
from gnnviz.views.graph import GRAPH, preview
from gnnviz.views.inspection import INSPECTION
from gnnviz.views.spectrum.eigen import EIGEN
from gnnviz.views.spectrum.filters import FILTER
from gnnviz.views.spectrum.fourier import FOURIER
from gnnviz.views.spectrum.learned import LEARNED
from gnnviz.views.spectrum.propagation import PROPAGATION
from gnnviz.views.tour import convolution, edge_weights, failures, filters, message_passing, tasks
from gnnviz.views.training import TRAINING
from gnnviz.views.view import View

_ALL: list[View] = [GRAPH, preview(), TRAINING, ERRORS, ATTENTION, EMBEDDINGS, INSPECTION]
_ALL += [EIGEN, FOURIER, FILTER, PROPAGATION, LEARNED, CURVES, PAIR, *STUDIES.values()]
_ALL += [convolution.PIXELS, convolution.LAPLACIAN, convolution.WAVES, filters.LOW_PASS, filters.CHEBYSHEV, filters.GCN]
_ALL += [message_passing.RENUMBERING, message_passing.SAMPLING, edge_weights.INFORMANTS, edge_weights.WEIGHT_FUNCTION]
_ALL += [tasks.TASKS, failures.FAILURES, failures.RESCUE]
VIEWS = {view.name: view for view in _ALL}
