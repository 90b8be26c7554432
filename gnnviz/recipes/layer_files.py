"""Finding a user's layer classes in the files that they name, and offering them as models."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import linecache
import math
import os
import subprocess
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, get_args, get_origin

from pydantic import TypeAdapter

from gnnviz import files
from gnnviz.exceptions import GnnvizError, RecipeError
from gnnviz.recipes.models import MODELS, RecordedSettings
from gnnviz.recipes.models.own_layer import NAME, Argument, LayerDescription, OwnLayerSettings, settings_of
from gnnviz.recipes.recipe import Inputs, Split, Training
from gnnviz.recipes.tasks import TASKS
from gnnviz.settings import Settings

# Files whose layers every process offers, and what a parent has already found out about those that it was given.
VARIABLE, _DESCRIBED = "GNNVIZ_LAYERS", "GNNVIZ_DESCRIBED_LAYERS"
_DESCRIPTIONS = TypeAdapter(list[LayerDescription])
# The keywords of ``gnnviz.train`` and the flags of the commands, which no setting may hide.
_RESERVED = """model models task device baselines graph dataset seeds cluster nodes target keep drop from to weight time id
edge_type repeats join_on encoding directed two_kinds day_first json help fresh setting values search trials at_once minutes"""
_FORM = "built as Layer(in_channels, out_channels) and called with (x, edge_index)"


@contextmanager
def blamed(name: str, doing: str, family: type[GnnvizError]) -> Iterator[None]:
    """Turns whatever a user's code raises into a message with their own file and line."""
    try:
        yield
    except GnnvizError:
        raise
    except (Exception, SystemExit) as error:
        raise family(
            f"{name} raised {type(error).__name__} {doing}{_place(error)}: {str(error).strip():.400}"
        ) from error


def _place(error: BaseException) -> str:
    """The last line of the traceback that is neither gnnviz's nor an installed package's."""
    libraries = ("site-packages", "dist-packages", "importlib", "contextlib.py")
    frames = [
        (frame.filename, frame.lineno or 0)
        for frame in traceback.extract_tb(error.__traceback__)
        if not Path(frame.filename).is_relative_to(Path(files.__file__).parent)
        and not any(word in frame.filename for word in libraries)
        and not Path(frame.filename).stem.rpartition("_propagate")[1]  # PyG writes such a file for each class
    ]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 0))
    if not frames:
        return ""
    file, line = frames[-1]
    code = linecache.getline(file, line).strip()
    return f", at {Path(file).name}, line {line}" + f" ({code:.120})" * bool(code)


def is_reference(text: str) -> bool:
    """Whether the value of a flag names code, as ``layers.py:MyConv`` and ``torch_geometric.nn:GraphConv`` do."""
    return ":" in text or text.endswith(".py")


@cache
def module_of(source: str) -> ModuleType:
    """The module in a file, which may import files beside it, or of a name."""
    if not source.endswith(".py"):
        with blamed(source, "on import", RecipeError):
            return importlib.import_module(source)
    if not (path := Path(source)).is_file():
        raise RecipeError(f"There is no file {path}, in which to look for layers.")
    name = (
        path.stem if path.stem not in sys.modules and path.stem.isidentifier() else f"gnnviz_layers_{len(sys.modules)}"
    )
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    with blamed(path.name, "on import", RecipeError), redirect_stdout(sys.stderr):
        spec.loader.exec_module(module)
    return module


def _fault(kind: Any) -> str | None:
    """Why this is no layer, if it isn't."""
    if not (inspect.isclass(kind) and any(base.__module__ == "torch.nn.modules.module" for base in kind.__mro__)):
        return "it is not a subclass of torch.nn.Module"
    for method, use in (("__init__", "built"), ("forward", "called")):
        try:
            inspect.signature(getattr(kind, method)).bind(None, None, None)
        except TypeError as error:
            return f"it can't be {use} with two arguments ({error})"
    return None if NAME.fullmatch(kind.__name__) else "its name is too long"


def describe(kind: Any, source: str = "") -> LayerDescription:
    """An argument is a setting if it is a switch, a number or a text, and has such a default."""
    name = getattr(kind, "__name__", f"A {type(kind).__name__} object")
    if fault := _fault(kind):
        raise RecipeError(f"{name} can't be a model, as {fault}. A layer is a class that is {_FORM}.")
    signature = inspect.signature(kind.__init__)
    with suppress(Exception):  # an annotation may name what only a type checker imports
        signature = inspect.signature(kind.__init__, eval_str=True)
    arguments = []
    for parameter in list(signature.parameters.values())[3:]:
        hint, default = parameter.annotation, parameter.default
        if type(default) not in (bool, int, float, str) or (isinstance(default, float) and not math.isfinite(default)):
            continue
        if parameter.name.startswith("_") or parameter.kind == parameter.POSITIONAL_ONLY:
            continue
        options = get_args(hint) if get_origin(hint) is Literal else ()
        default = float(default) if hint is float and type(default) is int else default
        words = options if all(isinstance(option, str) for option in options) else ()
        arguments.append(
            Argument.checked(
                {"name": parameter.name, "kind": type(default).__name__, "default": default, "options": words}
            )
        )
    about = next(iter((vars(kind).get("__doc__") or "").strip().splitlines()), "") or "A layer of your own."
    return LayerDescription(name=name, source=source, about=about[:200], arguments=tuple(arguments))


def descriptions(reference: str) -> list[LayerDescription]:
    """Of the class that ``file.py:Class`` or ``module:Class`` names, or of every layer that ``file.py`` defines."""
    source, _, name = (reference, "", "") if reference.endswith(".py") else reference.rpartition(":")
    if not source or (not source.endswith(".py") and not all(map(str.isidentifier, source.split(".")))):
        raise RecipeError(f"'{reference}' names no layer. Write a Python file and a class, as in my_layers.py:MyConv.")
    source = str(Path(source).expanduser().resolve()) if source.endswith(".py") else source
    module = module_of(source)
    own = [each for each in vars(module).values() if getattr(each, "__module__", "") == module.__name__]
    layers = [each for each in dict.fromkeys(filter(inspect.isclass, own)) if not _fault(each)]
    if name and not hasattr(module, name):
        known = ", ".join(each.__name__ for each in layers) or "none"
        raise RecipeError(f"{Path(source).name} has no class '{name}'. Its layers are: {known}.")
    if name:
        return [describe(getattr(module, name), source).model_copy(update={"name": name})]
    if not layers:
        raise RecipeError(f"{Path(source).name} defines no layer: a torch.nn.Module that is {_FORM}.")
    return [describe(each, source) for each in layers]


def offer(described: LayerDescription, given: type | None = None) -> str:
    """Register a layer as a model, in place of an earlier one of its name. Returns that name."""
    name, known = described.name, MODELS.get(described.name)
    if name == RecordedSettings().name or (known and not issubclass(known, OwnLayerSettings)):
        raise RecipeError(f"The name '{name}' is taken by one of gnnviz's models. Call the class something else.")
    if not (
        known and issubclass(known, OwnLayerSettings) and (known.described, known.given_class) == (described, given)
    ):
        groups: list[type[Settings]] = [Split, Inputs, Training, *TASKS.values()]
        common = (setting for group in groups for setting in group.model_fields)
        MODELS[name] = settings_of(described, {*common, *OwnLayerSettings.model_fields, *_RESERVED.split()}, given)
    return name


def offer_files(references: Sequence[str], *, apart: bool = False) -> list[str]:
    """Register these layers, here and in the workers that start from now on. ``apart`` imports them in another process."""
    if apart and references:
        done = subprocess.run(
            files.module_command("gnnviz.recipes.layer_probe", *references),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise RecipeError(done.stdout.strip() or f"The layers could not be imported. {done.stderr[-300:]}")
        found = _DESCRIPTIONS.validate_json(done.stdout.splitlines()[-1])
    else:
        found = [each for reference in references for each in descriptions(reference)]
    names = [offer(each) for each in found]
    if len(set(names)) < len({(each.name, each.source) for each in found}):
        raise RecipeError("Two of these layers have the same name. Rename one of the classes.")
    offered = (kind.described for kind in MODELS.values() if issubclass(kind, OwnLayerSettings))
    os.environ[_DESCRIBED] = _DESCRIPTIONS.dump_json([each for each in offered if each and each.source]).decode()
    return names


def offer_inherited() -> None:
    """Register what this process's parent did, or else the files in ``GNNVIZ_LAYERS``."""
    if _DESCRIBED in os.environ:
        for each in _DESCRIPTIONS.validate_json(os.environ[_DESCRIBED]):
            offer(each)
    elif paths := [path for path in os.environ.get(VARIABLE, "").split(os.pathsep) if path]:
        os.environ[_DESCRIBED] = "[]"
        offer_files(paths, apart="torch" not in sys.modules)
