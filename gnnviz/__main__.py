"""The ``gnnviz`` program."""

import atexit
import gc
import sys

from gnnviz.exceptions import GnnvizError


def main() -> None:
    # Modules live to the end, so searching them for garbage, as they load and as Python exits, only takes half a second.
    atexit.register(gc.freeze)
    gc.disable()
    try:
        from gnnviz import cli  # which imports the files in GNNVIZ_MODELS, and may refuse one
        from gnnviz.cli.output import escape_what_cannot_be_encoded

        gc.freeze()
        gc.enable()
        escape_what_cannot_be_encoded()
        cli.gnnviz(prog_name="gnnviz")
    except GnnvizError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
