"""The ``gnnviz`` program."""

import sys

from gnnviz.exceptions import GnnvizError
from gnnviz.startup import lasting_imports


def main() -> None:
    try:
        with lasting_imports():
            from gnnviz import cli  # which imports the files in GNNVIZ_MODELS, and may refuse one
            from gnnviz.cli.output import escape_what_cannot_be_encoded

        escape_what_cannot_be_encoded()
        cli.gnnviz(prog_name="gnnviz")
    except GnnvizError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
