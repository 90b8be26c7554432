"""The manual's examples run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def examples_run(page):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        exec(example, names)
    return names


@pytest.mark.parametrize("page", ["README.md", "docs/cli-and-api.md", "docs/notebooks.md"])
def test_the_examples_that_train_run(page):
    assert 0.5 < examples_run(page)["run"].test <= 1


def test_the_examples_that_read_run():
    assert examples_run("docs/file-formats.md")["report"]["roles"]["ends"] == ["from", "to"]
