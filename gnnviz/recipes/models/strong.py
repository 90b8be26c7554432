"""Recipes that are each the best known for some kind of graph. The search for the best model sets out from them."""

from gnnviz.settings import Values

_DEEP: Values = {"network": "modern", "norm": "batch", "depth": 12, "width": 32, "dropout": 0.3, "learning_rate": 0.01}

# A model, and what differs from its defaults on the graph. They are tried in this order.
STRONG: tuple[tuple[str, Values], ...] = (
    ("gcn", {"network": "modern"}),
    ("gcn", {"network": "textbook"}),
    ("gpr", {"network": "textbook", "blend": "fixed"}),  # few labels, and neighbours that are alike
    ("gcn", _DEEP),  # many labels, which depend on nodes far away
    ("sage", {"network": "modern"}),
    ("gcnii", {"network": "textbook"}),
    ("gin", {}),
    ("gat", {}),
    ("mlp", {"network": "modern"}),  # a graph that doesn't help
)
