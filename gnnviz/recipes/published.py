"""Published set-ups, and the settings of built-in examples. Those that no paper gives were chosen on validation only."""

from __future__ import annotations

from gnnviz.settings import Values

_CITATIONS = ("cora", "citeseer", "pubmed")

# As published for the citation graphs. The fields' own defaults are those of Kipf and Welling's GCN.
_TEXTBOOK: Values = {"scaling": "rows", "width": 16, "input_dropout": True}
_BY_MODEL: dict[str, Values] = {
    "gcn": {"decayed": "first-layer"},
    "cheb": {"decayed": "first-layer"},
    "gat": {"width": 8, "heads": 8, "activation": "elu", "dropout": 0.6, "attention_dropout": 0.6}
    | {"learning_rate": 0.005, "epochs": 1000, "patience": 100},
    "monet": {"decayed": "first-layer", "epochs": 300},
    "sage": {"width": 64},
    "gcnii": {"depth": 16, "width": 64, "dropout": 0.6, "layer_decay": 0.01, "epochs": 1500, "patience": 100},
    "gpr": {"width": 64, "epochs": 1000, "patience": 100},
    "transformer": {"width": 8, "heads": 4, "dropout": 0.6, "attention_dropout": 0.5, "epochs": 400, "patience": 100},
    "spectral": {"width": 32, "decayed": "first-layer"},
}

# By (origin, the task's variant, model), where "*" is every model and "citations" is Cora, CiteSeer and PubMed.
_BY_TASK: dict[tuple[str, str, str], Values] = {
    ("citations", "node", "sage"): {"l2_normalize": False},
    ("citations", "link", "gcn"): {"width": 64, "depth": 1},
    ("citations", "infomax", "gcn"): {"width": 512},
    ("citations", "walk", "sage"): {"width": 128, "dropout": 0.4, "learning_rate": 0.002},
    ("pubmed", "node", "gat"): {"output_heads": 8, "weight_decay": 1e-3, "learning_rate": 0.01},
    ("texas", "node", "sage"): {"width": 64, "direction": "ignore"},
    ("karate", "node", "*"): {"train_share": 0.2, "validation_share": 0.3, "epochs": 100},
    ("informants", "node", "*"): {"depth": 1, "learning_rate": 0.03, "weight_decay": 0, "attention_dropout": 0},
    ("airports-brazil", "node", "*"): {"features": "structure"},
}


def has_set_up(origin: str) -> bool:
    """Whether any model has one on the dataset of this origin."""
    return origin in _CITATIONS or any(origin == key[0] for key in _BY_TASK)


def for_model(origin: str, model: str) -> Values:
    """The model's set-up on the dataset of this origin, for any task. Empty where there is none."""
    return _TEXTBOOK | _BY_MODEL.get(model, {}) if origin in _CITATIONS else {}


def for_task(origin: str, variant: str, model: str) -> Values:
    """What that set-up changes for one task."""
    values: Values = {}
    for each in ["citations"] * (origin in _CITATIONS) + [origin]:
        values |= _BY_TASK.get((each, variant, "*"), {}) | _BY_TASK.get((each, variant, model), {})
    return values
