import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def names(requirements):
    """Of the packages, and of their extras, since ``dask[distributed]`` brings the package of that name."""
    wanted = (re.match(r"[\w\[\].-]*", line)[0] for line in requirements)
    return {name.lower().replace("_", "-") for text in wanted for name in re.findall(r"\w[\w.-]*", text)}


def imported(*places):
    files = [file for place in places for file in ROOT.glob(place)]
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module]
            yield from (module.partition(".")[0] for module in modules)


def test_whatever_the_product_imports_is_declared_and_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = names(project["dependencies"])
    declared = required.union(*map(names, project["optional-dependencies"].values()))
    packages = packages_distributions()
    modules = set(imported("app.py", "pages/*.py", "gnnviz/**/*.py")) - {"gnnviz", *sys.stdlib_module_names}
    modules -= {"_typeshed", "triton"}  # the one is only for type checkers, and the other comes with torch for CUDA
    assert {module for module in modules if not names(packages.get(module, [module])) & declared} == set()
    extras = (names(project["optional-dependencies"][extra]) for extra in ("molecules", "notebook"))
    assert required.union(*extras) == names((ROOT / "requirements.txt").read_text().splitlines())
