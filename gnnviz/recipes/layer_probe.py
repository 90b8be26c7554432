"""Prints the descriptions of the layers that its arguments name, for a process that must not import them."""

import json
import sys

from gnnviz.exceptions import GnnvizError
from gnnviz.recipes.layer_files import descriptions

if __name__ == "__main__":
    try:
        print(json.dumps([each.model_dump() for reference in sys.argv[1:] for each in descriptions(reference)]))
    except GnnvizError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(1)
