"""A run's recipe as a stand-alone PyTorch Geometric script, written from ``templates`` and those of its model and task.

The script holds only what its recipe uses. A user's words reach it as ``repr`` writes them, and in no other way.
"""

from __future__ import annotations

import ast
import io
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import numpy as np

from gnnviz.exceptions import GnnvizError
from gnnviz.files import Arrays
from gnnviz.recipes.models.own_layer import OwnLayerSettings
from gnnviz.runs import Run
from gnnviz.scoring.metrics import METRIC_NAMES, METRICS, rare_class
from gnnviz.settings import Settings

# PyG's layers take dense features, so the script spreads sparse ones out. This many numbers are 4 GB.
_MOST_FEATURE_CELLS = 1_000_000_000
_NAMED_CLASSES = 100

_STANDARD = {"copy": "import copy", "cache": "from functools import cache", "Path": "from pathlib import Path"}
_MODULES = {"np": "import numpy as np", "torch": "import torch", "F": "import torch.nn.functional as F"}
_MEMBERS = {
    "sklearn.linear_model": "LogisticRegression Ridge",
    "sklearn.metrics": "accuracy_score average_precision_score balanced_accuracy_score f1_score mean_absolute_error "
    "r2_score roc_auc_score root_mean_squared_error",
    "torch": "nn",
    "torch_geometric.data": "Data",
    "torch_geometric.nn": "global_add_pool global_max_pool global_mean_pool",
    "torch_geometric.utils": "add_remaining_self_loops add_self_loops degree scatter softmax sort_edge_index "
    "to_dense_batch",
}

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["repr"] = repr


@dataclass(frozen=True)
class LayerScript:
    """What a model's template may set, each as Python's text. It sees ``model`` and the other ``_facts``."""

    weighted: bool  # whether the layer takes ``data.edge_weight``; by default, where the graph has weights
    arguments: list[str]  # of a call of the layer, after x; by default the edges, and their weights if it is weighted
    # A macro: the expression that makes a layer from ``in_width`` to ``width``, which may be the ``last``.
    build: Callable[[str, bool], str] = lambda width, last: f"Layer(in_width, {width})"
    definitions: str = ""  # classes and functions
    imports: Mapping[str, str] = field(default_factory=dict)  # by module, the names that it may use, between spaces
    constants: Mapping[str, object] = field(default_factory=dict)
    prepare: str = ""  # the body of a function that changes ``data`` once it is read
    hidden_width: str = "WIDTH"  # of a hidden layer's output
    finish: str = "%s"  # around the activation
    undecayed: str = ""  # the name of a parameter that weight decay leaves alone
    takes_sparse: bool = False  # whether the layer can read its input as a sparse tensor
    article: str = "a"  # before the model's label


@dataclass(frozen=True)
class TaskScript:
    """What a task's template may set, in the same way."""

    aim: str = ""  # completes "Train a GCN to …"
    out_width: str = ""  # of the last layer, unless that is a hidden layer like the others
    head: str = ""  # a statement that adds to the network
    definitions: str = ""  # ``losses``, and ``evaluate`` where anything is held out
    constants: Mapping[str, object] = field(default_factory=dict)
    test: str = "evaluate(model, load('test'))[0]"
    main: str = ""  # the body of ``main``, unless it trains one network on one split


Part = TypeVar("Part", LayerScript, TaskScript)


def obstacle(run: Run) -> str | None:
    """Why this run has no script, or ``None`` if it has one."""
    if run.recipe.own:
        return "This run was recorded from a model of your own, so your training loop is its script."
    if isinstance(run.recipe.model, OwnLayerSettings):
        return "A script would need your layer's code, which a run never holds. Export a bundle instead."
    if not _template(run.recipe.model).is_file():
        return f"{run.recipe.model.label} has no template for a script. Export a bundle instead."
    graph, features = run.dataset.graph, run.recipe.inputs.features
    width = {"given": graph.num_features, "one-hot": graph.num_nodes}.get(features, 0)
    if graph.num_nodes * width > _MOST_FEATURE_CELLS:
        return (
            f"PyG's layers need dense features, and {graph.num_nodes:,} nodes by {width:,} features are over 4 GB. "
            "Train with learned ids or structural features, or export a bundle."
        )
    return None


def data_name(stem: str) -> str:
    """The name of the data file that goes with a script."""
    return f"{stem}_data.npz"


def script_files(run: Run, data: Arrays, stem: str = "train") -> dict[str, bytes]:
    """The script and then its data, by file name. ``data`` is what the job ``training.script_data`` gives."""
    if reason := obstacle(run):
        raise GnnvizError(reason)
    data_file, facts = data_name(stem), _facts(run, data)
    layer, goal = _layer_script(run, facts), _filled(TaskScript(), _exported(run.recipe.task, facts))
    text = _TEMPLATES.get_template("script.jinja").render(data_file=data_file, layer=layer, goal=goal, **facts)
    imports = _imports(text, layer)
    text = text.replace("# packages", " scikit-learn" * ("sklearn" in imports), 1).replace("# imports", imports, 1)
    np.savez_compressed(packed := io.BytesIO(), allow_pickle=False, **data)
    return {f"{stem}.py": text.encode(), data_file: packed.getvalue()}


def zipped(contents: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _template(settings: Settings) -> Path:
    """A model's or a task's template: the ``.jinja`` file that is named like the file of its settings."""
    module = sys.modules[type(settings).__module__]
    return Path(getattr(module, "__file__", module.__name__)).with_suffix(".jinja")  # a notebook has no file


def _exported(settings: Settings, facts: dict[str, Any]) -> dict[str, Any]:
    """The variables and macros that a template sets."""
    return vars(_TEMPLATES.from_string(_template(settings).read_text("utf-8")).make_module(facts))


def _filled(usual: Part, given: dict[str, Any]) -> Part:
    return replace(usual, **{each.name: given[each.name] for each in fields(usual) if each.name in given})


def _layer_script(run: Run, facts: dict[str, Any]) -> LayerScript:
    given = _exported(run.recipe.model, facts)
    weighted = given.get("weighted", facts["given_weights"])
    return _filled(LayerScript(weighted, ["data.edge_index", *["data.edge_weight"] * bool(weighted)]), given)


def _facts(run: Run, data: Arrays) -> dict[str, Any]:
    """What the templates ask about."""
    recipe, dataset = run.recipe, run.dataset
    model, target = recipe.model, recipe.task.target_of(dataset)
    groups, names = ({key.split("/")[side] for key in data if "/" in key} for side in (0, 1))
    validation = [len(rows) for key, rows in data.items() if re.search("/val_(graphs|nodes)$", key)]
    return {
        "model": model,
        "task": recipe.task,
        "inputs": recipe.inputs,
        "training": recipe.training,
        "split": recipe.split.split,
        "kind": target and target.kind,
        "several": list(target.group.names) if target and target.group and recipe.task.learns_group(dataset) else [],
        "edge_inputs": len(recipe.edge_inputs(dataset.graph)),
        "relations": list(recipe.relations(dataset.graph)) if model.reads_relations else [],
        "rounds": [*sorted(group for group in groups if group.startswith("round")), "train"],
        "in_width": "num_nodes" if recipe.inputs.features == "learned" else "num_features",
        "dataset": dataset,
        "classes": list(target.classes) if target is not None and target.classes else None,
        "named_classes": _NAMED_CLASSES,
        "shapes": {key.partition("/")[2]: values.shape for key, values in data.items()},
        "score": run.test,
        "metric": METRIC_NAMES[recipe.task.scored_by(dataset)].replace("²", "2"),
        "scored_by": recipe.task.scored_by(dataset),
        "less_is_better": METRICS[recipe.task.scored_by(dataset)].error,
        "rare": target and rare_class(target),
        "directed": recipe.task.directed(dataset.graph),
        "fanouts": list(model.fanouts) if model.reach == "neighbours" and model.trains_on_blocks else [],
        "loops": any(np.equal(*edges).any() for key, edges in data.items() if key.endswith("/edge_index")),
        "given_weights": "edge_weight" in names,
        "sparse": "x_values" in names,
        "validated": "val" in groups or (dataset.many and min(validation) > 0),
        "tested": "test" in groups or any(key.endswith("/test_graphs") and len(rows) for key, rows in data.items()),
        "validation_rows": min(validation, default=0),
    }


def _imports(text: str, layer: LayerScript) -> str:
    """The lines that import whatever the script names."""
    used = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
    members = defaultdict(set)
    for module, names in (*_MEMBERS.items(), *layer.imports.items()):
        for name in used.intersection(names.split()):
            members[module].add(name)
    standard, others = ([line for name, line in known.items() if name in used] for known in (_STANDARD, _MODULES))
    others += [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(members.items())]
    return "\n".join([*standard, "", *others])
