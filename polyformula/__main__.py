"""The process behind `polyformula` and `python -m polyformula`."""

import gc
import sys


def run() -> None:
    # Imports and syntax trees are many objects and no garbage. Searching them takes half a second.
    gc.set_threshold(200_000)
    from polyformula.cli import main

    sys.exit(main())


if __name__ == "__main__":
    run()
