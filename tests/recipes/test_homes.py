"""Outside their homes, code asks what a model or a task is, and never goes by its name."""

import ast
from pathlib import Path

from gnnviz.recipes import MODELS

ROOT = Path(__file__).parents[2]
TOUR = "gnnviz/decks/", "gnnviz/views/tour/"


def nodes_outside(*homes):
    for path in [*ROOT.glob("gnnviz/**/*.py"), *ROOT.glob("pages/*.py")]:
        name = path.relative_to(ROOT).as_posix()
        if not name.startswith(homes):
            yield from ((name, node) for node in ast.walk(ast.parse(path.read_text("utf-8"))))


def test_no_other_file_names_a_model():
    homes = "gnnviz/recipes/models/", "gnnviz/models/", "gnnviz/recipes/published.py", *TOUR
    classes = {settings.__name__ for settings in MODELS.values()}
    named = [
        (name, node.lineno)
        for name, node in nodes_outside(*homes)
        if (isinstance(node, ast.Constant) and node.value in MODELS)
        or (isinstance(node, ast.alias) and node.name in classes)
    ]
    assert named == []


def test_no_other_file_compares_a_tasks_name_with_a_constant():
    compared = [
        (name, node.lineno)
        for name, node in nodes_outside("gnnviz/recipes/tasks/", *TOUR)
        if isinstance(node, ast.Compare)
        and "task.name" in ast.unparse(node)
        and any(isinstance(part, ast.Constant) and isinstance(part.value, str) for part in ast.walk(node))
    ]
    assert compared == []
